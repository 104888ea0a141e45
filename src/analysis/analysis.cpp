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
  base::append(result.notes, scanner.notes());
  std::ranges::stable_sort(result.notes, {}, &base::Note::kind);
  return result;
}

}  // namespace otfmill::analysis
