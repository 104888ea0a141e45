#include "analysis/summary/summary.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "trace/selection_text.hpp"
#include "trace/warnings.hpp"

namespace otfmill::analysis {
namespace {

std::vector<Finding> describe_trace(const scan::Scanner& scanner, const SectionTables::Results& results) {
  const trace::Findings& found = scanner.report().findings;
  base::Notes told = scanner.notes();
  std::vector<Finding> findings;
  const auto tell = [&](NoteKind kind, const char* topic, const char* command) {
    for (const base::Note& note : told) {
      if (note.kind == kind) findings.push_back({topic, note.text, std::nullopt, command, "", "summary"});
    }
  };
  tell(NoteKind::missing, "Lost events", "check");
  if (!found.damage.empty()) {
    const std::string text = fmt::format("The trace is damaged in {}, such as {}.",
                                         base::counted(found.damage.size(), "place"), found.damage[0].message());
    findings.push_back({"Damage", text, std::nullopt, "check", "", "summary"});
  }
  if (!found.anomalies.empty()) {
    const std::string text = "The trace has oddities: " + trace::anomaly_counts(found) + ".";
    findings.push_back({"Anomalies", text, std::nullopt, "check", "", "anomalies"});
  }
  tell(NoteKind::distortion, "Caution", "profile");
  for (const Declaration& declaration : declarations()) {
    for (const ReportSection& section : declaration.sections) {
      const auto table = results.find(section.tables.front().name);
      if (table == results.end() || !informs_findings(table->first)) continue;
      for (const base::Note& note : table->second.notes) {
        if (note.kind != NoteKind::distortion || std::ranges::count(told, note) > 0) continue;
        told.push_back(note);
        findings.push_back({"Caution", note.text, std::nullopt, declaration.name, "", section.name});
      }
    }
  }
  return findings;
}

Result summary_result(const scan::Scanner& scanner, const SectionTables::Results& results) {
  using enum ColumnType;
  using table::column;
  Result result{table::Batch(table::make_schema(
      {.name = "summary",
       .doc = "What matters most about a run.",
       .columns = {column("topic", text, "Such as Efficiency or Waiting."), column("finding", text, "In sentences."),
                   column("share_percent", float64, "What is lost to it, of the threads' or devices' time.")
                       .or_null()
                       .in(table::Unit::percent)
                       .as(table::InText::hidden),
                   column("command", text, "It shows more.")},
       .text_form = table::TextForm::paragraphs}))};
  result.has_notes_as_rows = true;
  for (const Finding& finding : summarise(scanner, results)) {
    result.table.add_row(finding.topic, finding.text,
                         table::only_if(finding.share.has_value(), 100 * finding.share.value_or(0)),
                         command_line(scanner, finding));
  }
  return result;
}

Step start_summary(scan::Scanner& scanner) {
  return [&scanner, &tables = scanner.add<SectionTables>(informs_findings)]() -> std::optional<Result> {
    if (!tables.collect()) return std::nullopt;
    return summary_result(scanner, tables.results);
  };
}

}  // namespace

std::vector<Finding> summarise(const scan::Scanner& scanner, const SectionTables::Results& results) {
  std::vector<Finding> findings = describe_trace(scanner, results);
  const trace::Window events = scanner.report().span.value_or(trace::Window{0, 0}).within(scanner.filter().window);
  std::ranges::move(describe_run(results, events.length()), std::back_inserter(findings));
  return findings;
}

std::string command_line(const scan::Scanner& scanner, const Finding& finding) {
  std::string line = fmt::format("otfmill {} {}", finding.command, base::shell_word(scanner.archive().path()));
  if (!finding.options.empty()) line += " " + finding.options;
  if (finding.command == "check") return line;
  for (const auto list : {trace::window_arguments, trace::place_arguments, trace::name_arguments}) {
    for (const std::string& word : list(scanner.selection())) line += " " + base::shell_word(word);
  }
  return scanner.archive().salvage() ? line + " --salvage" : line;
}

Declaration declare_summary() {
  return {.name = "summary",
          .summary = "Say in a few sentences what matters most about a run",
          .examples = {"run", "run --from 10s --json"},
          .options = {},
          .configure = [](const Arguments& /*arguments*/) -> Start { return start_summary; }};
}

}  // namespace otfmill::analysis
