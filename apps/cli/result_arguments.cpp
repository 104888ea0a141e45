#include "cli/result_arguments.hpp"

#include "base/text.hpp"
#include "cli/interruption.hpp"
#include "cli/terminal.hpp"
#include "otfmill/error.hpp"
#include "output/destination.hpp"
#include "output/json_rows.hpp"
#include "output/staging.hpp"
#include "output/text_table.hpp"
#include "output/write_table.hpp"

namespace otfmill::cli {
namespace {

std::vector<std::string> result_formats() { return {"text", "csv", "json", "parquet", "arrow"}; }

std::string lines_of(const base::Notes& notes, bool headlines) {
  std::string lines;
  for (const base::Note& note : notes) {
    if (!note.is_warning() && (note.kind == base::Note::Kind::headline) == headlines)
      lines += base::printable(note.text) + "\n";
  }
  return lines;
}

/// The parts have empty lines between them. A table without rows is left to its note.
std::string result_text(const analysis::Result& result, std::optional<std::size_t> top) {
  std::string text = lines_of(result.notes, true);
  const auto add = [&](const std::string& part) { text += text.empty() || part.empty() ? part : "\n" + part; };
  if (result.table.rows() > 0) add(output::text_table(result.table, top));
  for (const table::Batch& table : result.more) {
    if (table.rows() > 0) add(output::text_table(table, top));
  }
  add(lines_of(result.notes, false));
  return text;
}

}  // namespace

ResultArguments::ResultArguments(Command& command) {
  const auto add = [&](const char* names, Option::Target target, const char* value_name, const char* help) -> Option& {
    return command.option(names, target, value_name, help).in_group("Output");
  };
  add("--format", &format_, "", "All but text give every row (default: FILE's extension, or text)")
      .one_of(result_formats());
  add("--json", &json_, "", "The same as --format json");
  add("-o,--output", &path_, "FILE", "Write to this file; - is standard output");
  add("--top", &top_, "N", "Show this many rows of text; 0 shows all, with whole names");
  add("--raw-text", &raw_text_, "", "In CSV, leave text that starts like a spreadsheet formula as it is");
}

std::string ResultArguments::format() const {
  if (format_) return *format_;
  if (json_) return "json";
  for (const std::string& name : result_formats()) {
    if (path_ && base::lower_case(*path_).ends_with("." + name)) return name;
  }
  return "text";
}

void ResultArguments::check() const {
  if (json_ && format() != "json") throw UsageError("--json does not go with --format " + format());
  if (!path_ && (format_ == "parquet" || format_ == "arrow"))
    throw UsageError("--format " + *format_ + " needs -o FILE");
  if (path_) output::find_destination(*path_);
}

int ResultArguments::write(const analysis::Result& result) const {
  print_warnings(base::texts_of(result.notes, base::Which::warnings));
  std::optional<output::StagedFile> file;
  if (path_) file.emplace(*path_);
  const auto take = [&](std::string_view text) {
    check_interruption();
    file ? file->append(text) : write_output(text);
  };

  const std::string chosen = format();
  if (chosen == "text") {
    take(result_text(result, table::only_if<std::size_t>(top_ != usual_top, top_)));
  } else {
    print_notes(base::texts_of(result.notes, base::Which::others));
    const auto take_bytes = [&](format::ByteSpan bytes) {
      if (!bytes.empty()) take({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    };
    if (chosen == "json")
      output::encode_json_rows(result.table, take);
    else
      output::encode_table(result.table, output::find_file_format(chosen), {.raw_text = raw_text_}, take_bytes);
  }
  if (file) file->commit();
  return base::has_kind(result.notes, base::Note::Kind::failure) ? 3 : 0;
}

}  // namespace otfmill::cli
