#include "jobs/convert.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "base/stopwatch.hpp"
#include "base/threads.hpp"
#include "jobs/convert_workers.hpp"
#include "jobs/moves.hpp"
#include "jobs/table_folder.hpp"
#include "otfmill/error.hpp"

namespace otfmill::jobs {
namespace {

/// An old file is moved away rather than renamed over, which would make ext4 write the new one to disk at once.
void publish_files(const output::StagingFolder& staging, std::span<const output::WrittenFile> files,
                   std::string_view extension) {
  Moves moves;
  for (const output::WrittenFile& file : files) {
    const std::string staged = staging.path() + "/" + file.name;
    const std::string target = staging.parent() + "/" + file.name + "." + std::string(extension);
    if (std::error_code error; std::filesystem::is_regular_file(target, error)) {
      output::inherit_mode(staged, target);
      moves.move(target, staged + ".old");
    }
    moves.move(staged, target);
  }
  moves.keep();
}

scan::DecodeOptions decoding_for(const ConvertSettings& settings) {
  if (settings.options.layout != Layout::fastotf2) return {};
  return {.unit = trace::TimeUnit::ticks, .visible_regions = settings.visible_regions, .names_decide = false};
}

}  // namespace

ConvertResult ConvertReport::result() const {
  ConvertResult result{.events = scan.events, .files = files.size(), .warnings = base::texts_of(notes)};
  for (const output::WrittenFile& file : files) {
    result.rows += file.rows;
    result.bytes += file.bytes;
  }
  return result;
}

Conversion::Conversion(const trace::Archive& archive, const ConvertSettings& settings)
    : settings_(settings),
      format_(output::find_file_format(settings.options.format)),
      format_options_(output::format_options(settings.options)),
      scanner_(archive, settings.read,
               settings.filter ? *settings.filter : trace::Filter(archive, settings.read.selection),
               decoding_for(settings)) {
  if (settings.folder.empty()) throw UsageError("the output folder has no name");
  if (is_fastotf2()) {
    if (!settings.options.tables.empty()) throw UsageError("tables can be chosen only in the `tables` layout");
    start_writing_fastotf2(scanner_, format_, settings.sort_callgraph, staging_);
  } else {
    tables_ = conversion::choose_tables(archive, settings.options.tables);
    start_writing_tables(scanner_, tables_, staging_);
  }
}

scan::ScanPlan Conversion::plan() const {
  if (!is_fastotf2() && !settings_.options.force) require_no_tables(settings_.folder);
  scan::ScanPlan plan = scanner_.plan();
  if (!is_fastotf2() && !conversion::needs_scan(tables_)) plan.read_no_events();
  return plan;
}

std::vector<output::WrittenFile> Conversion::write_events(const scan::ScanPlan& plan, const std::string& folder,
                                                          std::size_t share, const scan::ProgressCallback& progress) {
  output::FileSet files(folder, format_, format_options_);
  staging_ = {&files, share};
  scanner_.run(plan, progress);
  staging_ = {};
  return files.finish();
}

void Conversion::write_matched_tables(const std::string& folder, ConvertReport& report) {
  scanner_.finish();
  output::FileSet files(folder, format_, format_options_);
  std::vector<std::optional<output::FileSet::Writer>> writers(scanner_.threads());
  std::atomic<std::size_t> commits = 0;
  for (const conversion::ChosenTable& table : tables_) {
    const auto write = [&](const table::Batch& rows, std::size_t part, unsigned thread) {
      if (!writers[thread]) writers[thread].emplace(files);
      writers[thread]->add(staged_part_name(table.kind->name, scanner_.crew().rank, part), rows, false);
      writers[thread]->commit(commits++);
    };
    if (table.fill) base::append(report.notes, table.fill(table.schema, {true, write}));
  }
  for (output::WrittenFile& file : files.finish()) report.files.push_back(std::move(file));
}

void Conversion::write_other_tables(const scan::ScanPlan& plan, const std::string& folder, ConvertReport& report) {
  report.scan = scanner_.report();
  base::append(report.notes, std::exchange(report.notes, scanner_.warnings()));
  std::vector<std::vector<output::WrittenFile>> by_table(tables_.size());
  base::parallel_for(tables_.size(), scanner_.threads(), [&](std::size_t index, unsigned /*thread*/) {
    const conversion::ChosenTable& table = tables_[index];
    output::FileSet files(folder, format_, format_options_);
    output::FileSet::Writer writer(files);
    std::size_t commits = 0;
    const std::string name = staged_part_name(table.kind->name, 0, 0);
    const bool written = std::any_of(report.files.begin(), report.files.end(),
                                     [&](const auto& file) { return table_of(file) == table.kind->name; });
    if (table.even_if_empty && !written) writer.add(name, table::Batch(table.schema), false);
    const auto write = [&](const table::Batch& rows) {
      table::each_slice(rows, [&](const table::Batch& slice) {
        writer.add(name, slice, false);
        writer.commit(commits++);
      });
    };
    conversion::whole_table_rows(table, scanner_, plan, write);
    writer.commit(commits);
    by_table[index] = files.finish();
  });
  for (auto& files : by_table) std::ranges::move(files, std::back_inserter(report.files));
}

void Conversion::publish(output::StagingFolder& staging, const ConvertReport& report) const {
  if (is_fastotf2()) {
    publish_files(staging, report.files, format_.name);
  } else {
    // Another conversion may have finished meanwhile.
    if (!settings_.options.force) require_no_tables(settings_.folder);
    publish_tables(staging, report.files, format_.name);
  }
  staging.keep_parent();
}

ConvertReport convert(const trace::Archive& archive, const ConvertSettings& settings) {
  base::Stopwatch watch;
  ConvertReport report;
  Conversion conversion(archive, settings);
  const scan::ScanPlan plan = conversion.plan();
  {
    output::StagingFolder staging(settings.folder);
    report.phases.emplace_back("Plan the work", watch.lap());
    report.files = conversion.write_events(plan, staging.path(), 0, settings.read.progress);
    report.phases.emplace_back("Read events + write output", watch.lap());
    conversion.write_matched_tables(staging.path(), report);
    conversion.write_other_tables(plan, staging.path(), report);
    report.phases.emplace_back("Write the other tables", watch.lap());
    // The last chance to stop with nothing changed.
    if (settings.read.progress) settings.read.progress({plan.bytes, plan.bytes, report.scan.events});
    conversion.publish(staging, report);
  }
  report.phases.emplace_back("Put the files in place", watch.lap());
  return report;
}

}  // namespace otfmill::jobs
