#include "analysis/profile/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/profile/tree_order.hpp"
#include "base/text.hpp"

namespace otfmill::analysis {
namespace {

using table::InText;
using table::Unit;

void add_key_columns(const trace::Locations& locations, const ProfileLayout& layout,
                     std::vector<table::ColumnSchema>& columns) {
  using enum ColumnType;
  using table::column;
  const ProfileBy by = layout.options.by;
  if (layout.options.bins > 0) {
    columns = {column("bin", uint32, "The bin's number, from 0.").in(Unit::id),
               table::time_column("start_ns", "Where the bin starts."),
               table::time_column("end_ns", "Where the bin ends.")};
  }
  if (by == ProfileBy::thread) columns.push_back(column("location", uint64, "The thread's id.").in(Unit::id));
  if (!layout.sums_processes())
    columns.push_back(column("process", text, "The process's name.").from(locations.process_names()));
  if (by == ProfileBy::thread)
    columns.push_back(column("thread", text, "The thread's name.").from(locations.thread_names()));
  for (table::ColumnSchema& key : columns) key.in_text = InText::section;
  if (by == ProfileBy::process)
    columns.push_back(column("rank", uint32, "In MPI_COMM_WORLD.").in(Unit::id).or_null().as(InText::section));
  if (by == ProfileBy::path) add_tree_columns(columns);
}

table::SchemaPtr profile_schema(const trace::Archive& archive, const ProfileLayout& layout, const ProfileSums& sums) {
  using enum ColumnType;
  using table::column;
  using table::time_column;
  const bool tree = layout.options.by == ProfileBy::path;
  std::vector<table::ColumnSchema> columns;
  add_key_columns(archive.locations(), layout, columns);
  columns.push_back(column("name", text, "The region's name.").from(archive.regions().names()).titled("Function"));
  columns.push_back(column("paradigm", text, "That of the first region of this name.")
                        .or_null()
                        .as(InText::hidden)
                        .titled("Paradigm"));
  columns.push_back(column("calls", int64, "Every measured call, recursive ones too.").titled("Calls"));
  columns.push_back(
      time_column("inclusive_ns", "The time in the outermost calls, with their callees.").titled("Inclusive"));
  columns.push_back(time_column("self_ns", "The time in the calls, without their callees.").titled("Self"));
  if (layout.sums_processes()) {
    const auto if_several = [&](const char* title) { return sums.closed_groups > 1 ? title : ""; };
    columns.push_back(time_column("min_ns", "The least self time of a process.").titled(if_several("Min")));
    columns.push_back(column("mean_ns", float64, "The mean self time of the processes.")
                          .in(Unit::nanoseconds)
                          .titled(if_several("Mean")));
    columns.push_back(time_column("max_ns", "The most self time of a process.").titled(if_several("Max")));
    columns.push_back(
        column("imbalance", float64, "max_ns / mean_ns.").or_null().in(Unit::ratio).titled(if_several("Imbalance")));
  }
  for (std::size_t index = 0; index < layout.counters.size(); ++index) {
    if (sums.sampled[index] == 0) continue;
    const scan::Counter& counter = layout.counters[index];
    const ColumnType type = counter.integer ? int64 : float64;
    // One column for each counter keeps the lines of text short.
    columns.push_back(column(counter.name + "_inclusive", type, "The counter's increase, with callees.")
                          .as(tree ? InText::shown : InText::hidden));
    columns.push_back(column(counter.name + "_self", type, "The counter's increase, without callees.")
                          .as(tree ? InText::hidden : InText::shown));
  }
  const auto has_samples = [](const SumRows& rows) { return std::ranges::any_of(rows.sums, &CallSums::samples); };
  const bool sampled = has_samples(sums.totals) ||
                       std::ranges::any_of(sums.groups, [&](const auto& group) { return has_samples(group.second); });
  columns.push_back(column("samples", int64, "The sampled call stacks in which it is innermost.")
                        .as(sampled ? InText::shown : InText::hidden)
                        .titled(sampled ? "Samples" : ""));
  return table::make_schema({.name = "profile",
                             .doc = "Where the time went.",
                             .columns = std::move(columns),
                             .weight = tree ? "inclusive_ns" : "self_ns",
                             .is_tree = tree});
}

class ProfileTableMaker {
 public:
  ProfileTableMaker(const scan::Scanner& scanner, const Profiler& profiler)
      : sums_(profiler.sums()), layout_(profiler.layout()), table_(profile_schema(scanner.archive(), layout_, sums_)) {
    const base::Dictionary& names = *scanner.archive().regions().names();
    std::vector<std::uint32_t> codes;
    std::vector<bool> is_listed(names.size());
    for (std::size_t node = 0; node < sums_.nodes.size(); ++node) {
      const std::uint32_t name = sums_.nodes.name(node);
      if (!is_listed[name]) codes.push_back(name);
      is_listed[name] = true;
    }
    std::sort(codes.begin(), codes.end(), [&](std::uint32_t a, std::uint32_t b) { return names[a] < names[b]; });
    alphabetical_.resize(names.size());
    paradigms_.resize(names.size());
    const auto paradigms = paradigms_by_name(scanner);
    base::Dictionary& paradigm_names = *table_.schema->columns[table_.schema->index_of("paradigm")].dictionary;
    for (std::uint32_t place = 0; place < codes.size(); ++place) {
      alphabetical_[codes[place]] = place;
      if (const auto paradigm = paradigms[codes[place]])
        paradigms_[codes[place]] = paradigm_names.code_of(format::name_of(*paradigm));
    }
  }

  Result make() && {
    if (layout_.options.by == ProfileBy::path)
      add_tree();
    else if (layout_.options.by == ProfileBy::name)
      add_names();
    else
      add_groups();
    Result result{std::move(table_)};
    if (overflowed_) result.notes.push_back({NoteKind::distortion, std::string(base::overflow_note)});
    return result;
  }

 private:
  [[nodiscard]] std::uint32_t name_of(const SumRows& rows, std::size_t row) const {
    return sums_.nodes.name(rows.keys[row].second);
  }

  /// By bin, then the longest first.
  [[nodiscard]] std::vector<std::uint32_t> sorted(const SumRows& rows, Int128 CallSums::*time) const {
    std::vector<std::tuple<std::uint32_t, Int128, std::uint32_t, std::uint32_t>> keys;
    keys.reserve(rows.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      keys.emplace_back(rows.keys[row].first, -(rows.sums[row].*time), alphabetical_[name_of(rows, row)], row);
    }
    std::sort(keys.begin(), keys.end());
    std::vector<std::uint32_t> order(keys.size());
    std::transform(keys.begin(), keys.end(), order.begin(), [](const auto& key) { return std::get<3>(key); });
    return order;
  }

  void add_names() {
    for (const std::uint32_t row : sorted(sums_.totals, &CallSums::self)) {
      begin_row(sums_.totals.keys[row].first);
      end_row(sums_.totals, row);
    }
  }

  void add_tree() {
    const SumRows& rows = sums_.totals;
    std::vector<std::uint32_t> parents(rows.size(), no_node);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto [bin, node] = rows.keys[row];
      // A caller is open in every bin in which its callee is.
      if (const std::uint32_t parent = sums_.nodes.parent(node); parent != no_node)
        parents[row] = rows.keys.number_of_known({bin, parent});
    }
    for (const TreeRow& row : depth_first(sorted(rows, &CallSums::inclusive), parents)) {
      const std::size_t node = table_.rows();
      begin_row(rows.keys[row.item].first);
      put(node, row.parent, row.depth);
      end_row(rows, row.item);
    }
  }

  void add_groups() {
    struct Entry {
      std::uint32_t bin;
      std::uint32_t row;
      const decltype(sums_.groups)::value_type* group;
    };
    std::vector<Entry> entries;
    for (const auto& group : sums_.groups) {
      for (const std::uint32_t row : sorted(group.second, &CallSums::self)) {
        entries.push_back({group.second.keys[row].first, row, &group});
      }
    }
    if (layout_.bins() > 1)
      std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.bin < b.bin; });
    for (const auto [bin, row, group] : entries) {
      const trace::Location& location = *layout_.groups[group->first];
      begin_row(bin);
      if (layout_.options.by == ProfileBy::thread)
        put(location.id.value, location.process_name, location.thread_name);
      else
        put(location.process_name, location.rank);
      end_row(group->second, row);
    }
  }

  template <class... Values>
  void put(const Values&... values) {
    (table_.add(column_++, values), ...);
  }

  void begin_row(std::uint32_t bin) {
    column_ = 0;
    if (layout_.options.bins > 0) put(bin, layout_.edges[bin], layout_.edges[bin + 1]);
  }

  void end_row(const SumRows& rows, std::size_t row) {
    const CallSums& sums = rows.sums[row];
    const std::uint32_t name = name_of(rows, row);
    put(name, paradigms_[name], sums.calls, narrowed(sums.inclusive), narrowed(sums.self));
    if (layout_.sums_processes()) put_spread(sums_.spreads[row]);
    const auto counts = rows.counts_of(row);
    for (std::size_t i = 0; i < rows.width; ++i) {
      if (sums_.sampled[i / 2] == 0) continue;
      const auto [whole, real] = counts.empty() ? Increase{} : counts[i];
      if (layout_.counters[i / 2].integer)
        put(narrowed(whole + std::llround(real)));
      else
        put(static_cast<double>(whole) + real);
    }
    put(sums.samples);
  }

  void put_spread(const Spread& spread) {
    const double mean = static_cast<double>(spread.sum) / static_cast<double>(sums_.closed_groups);
    put(spread.processes < sums_.closed_groups ? 0 : narrowed(spread.least), mean, narrowed(spread.most),
        table::only_if(mean > 0, static_cast<double>(spread.most) / mean));
  }

  std::int64_t narrowed(Int128 sum) {
    overflowed_ |= base::saturated(sum) != sum;
    return base::saturated(sum);
  }

  const ProfileSums& sums_;
  const ProfileLayout& layout_;
  table::Batch table_;
  std::size_t column_ = 0;
  bool overflowed_ = false;
  // By the code of a name.
  std::vector<std::uint32_t> alphabetical_;
  std::vector<std::optional<std::uint32_t>> paradigms_;
};

}  // namespace

std::vector<std::optional<Paradigm>> paradigms_by_name(const scan::Scanner& scanner) {
  const trace::Regions& regions = scanner.archive().regions();
  std::size_t index = regions.size();
  std::vector<std::optional<Paradigm>> paradigms(regions.names()->size());
  while (index-- > 0) {
    const bool is_known = index < regions.defined().size() || regions[index].paradigm != Paradigm{};
    if (is_known && scanner.filter().regions.keeps(index))
      paradigms[scanner.filter().name_of(index)] = regions[index].paradigm;
  }
  return paradigms;
}

Result profile_result(const scan::Scanner& scanner, const Profiler& profiler) {
  Result result = ProfileTableMaker(scanner, profiler).make();
  const auto note = [&](std::uint64_t count, std::string_view noun, std::string_view rest) {
    if (count > 0) result.notes.push_back({NoteKind::assumption, base::counted(count, noun).append(rest)});
  };
  note(scanner.report().findings.count(trace::Anomaly::unfinished_call), "call",
       " without an end: counted until the thread's last event.");
  note(profiler.sums().failed_readings, "reading", " of counters left out: not a finite number.");
  note(profiler.sums().falls, "reading",
       " of counters below the one before: counted as it is. If it failed, two rows are wrong.");
  const ProfileLayout& layout = profiler.layout();
  if (std::ranges::any_of(result.table["samples"].cells, std::identity())) {
    result.notes.push_back({NoteKind::assumption,
                            "Times of sampled functions are estimates: too low inside short measured calls, and too "
                            "high before a thread blocks. The column samples has no such bias."});
  }
  if (layout.options.outside && std::ranges::any_of(layout.selected_threads, [](auto threads) { return threads > 1; }))
    result.notes.push_back(
        {NoteKind::remark, "(outside any call) includes the idle time of all threads and GPU streams."});
  const auto selected = static_cast<std::uint64_t>(std::ranges::count_if(layout.selected_threads, std::identity()));
  if (const std::uint64_t present = profiler.sums().closed_groups;
      present > 0 && present + std::ranges::count(scanner.damaged_processes(), true) < selected) {
    result.notes.push_back(
        {NoteKind::assumption, fmt::format("Of {} processes, only the {} with events count in min, mean and imbalance.",
                                           base::with_separators(selected), base::with_separators(present))});
  }
  return result;
}

}  // namespace otfmill::analysis
