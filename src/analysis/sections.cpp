#include "analysis/sections.hpp"

namespace otfmill::analysis {

SectionTables::SectionTables(scan::Scanner& scanner, const std::function<bool(std::string_view)>& is_wanted) {
  for (const Declaration& declaration : declarations()) {
    for (const ReportSection& section : declaration.sections) {
      if (section.applies != nullptr && !section.applies(scanner.archive())) continue;
      for (const auto& [name, title, values] : section.tables) {
        if (is_wanted(name))
          steps_.emplace_back(name, declaration.configure({declaration.options, values, true})(scanner));
      }
    }
  }
}

bool SectionTables::collect() {
  std::erase_if(steps_, [&](const std::pair<std::string, Step>& step) {
    std::optional<Result> result = step.second();
    if (!result) return false;
    std::erase_if(result->notes, [](const base::Note& note) { return note.kind == NoteKind::no_data; });
    results.emplace(step.first, std::move(*result));
    return true;
  });
  return steps_.empty();
}

}  // namespace otfmill::analysis
