// What an analysis is to the code that runs it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/note.hpp"
#include "scan/scanner.hpp"
#include "table/batch.hpp"

namespace otfmill::analysis {

using NoteKind = base::Note::Kind;

struct Result {
  /// The rows that matter most come first.
  table::Batch table;
  base::Notes notes{};
  /// Further tables, which only text shows.
  std::vector<table::Batch> more{};
  /// For a comparison of runs.
  std::optional<std::int64_t> runtime_ns{};
  /// Whether the rows say all that the scanner's notes would.
  bool has_notes_as_rows = false;
};

/// Called after each pass of the scan. It gives the result, or else needs another pass: for consumers that it has
/// added, or for work that it has deferred.
using Step = std::function<std::optional<Result>()>;

/// A step that calls `start` after the next pass, and leaves the rest to the step that this gives.
inline Step after_next_pass(std::function<Step()> start) {
  return [start = std::move(start), second = Step()]() mutable -> std::optional<Result> {
    if (second) return second();
    second = start();
    return std::nullopt;
  };
}

/// Adds the consumers of an analysis's first pass.
using Start = std::function<Step(scan::Scanner&)>;

/// Narrows the window to that of a cut, whose sensors have samples beyond it that are no part of its run.
ReadOptions analysed_part(const trace::Archive& archive, ReadOptions read);

/// Scans until the step gives its result, and puts the scanner's notes before the result's own. A table
/// without rows gets a note that says so.
Result run(const Start& start, const trace::Archive& archive, const ReadOptions& read);

/// The last of those steps, for whoever drives the passes in another way.
Result with_notes_of(const scan::Scanner& scanner, Result result);

}  // namespace otfmill::analysis
