#include "analysis/analysis.hpp"

#include <algorithm>

namespace otfmill::analysis {

Result run(const Start& start, const trace::Archive& archive, const ReadOptions& read) {
  scan::Scanner scanner(archive, read);
  for (const Step step = start(scanner);;) {
    scanner.scan();
    if (std::optional<Result> result = step()) return with_notes_of(scanner, std::move(*result));
  }
}

Result with_notes_of(const scan::Scanner& scanner, Result result) {
  if (result.table.rows() == 0 && !base::has_kind(result.notes, NoteKind::no_data))
    result.notes.push_back({NoteKind::no_data, "No data: the selection holds nothing that this analysis counts."});
  if (!result.has_notes_as_rows) base::append(result.notes, scanner.notes());
  std::ranges::stable_sort(result.notes, {}, &base::Note::kind);
  return result;
}

}  // namespace otfmill::analysis
