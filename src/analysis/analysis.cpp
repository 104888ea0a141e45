#include "analysis/analysis.hpp"

#include <algorithm>

namespace otfmill::analysis {

ReadOptions analysed_part(const trace::Archive& archive, ReadOptions read) {
  const trace::Window whole;
  const trace::Window cut = trace::cut_window(archive);
  auto& from = read.selection.from_ns;
  auto& to = read.selection.to_ns;
  if (!cut.overlaps(from.value_or(whole.from), to.value_or(whole.to))) return read;
  if (cut.from != whole.from) from = std::max(from.value_or(cut.from), cut.from);
  if (cut.to != whole.to) to = std::min(to.value_or(cut.to), cut.to);
  return read;
}

Result run(const Start& start, const trace::Archive& archive, const ReadOptions& read) {
  scan::Scanner scanner(archive, analysed_part(archive, read));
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
