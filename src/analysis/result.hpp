#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/batch.hpp"
#include "trace/findings.hpp"

namespace otfmill::analysis {

/// What every analysis gives.
struct Result {
  /// The rows that matter most come first.
  table::Batch table;
  trace::Findings findings{};
  /// Lines that a reader of the table should see, such as what was assumed or left out. They may hold text from the
  /// trace, as it is.
  std::vector<std::string> notes{};
};

/// A cell that may be null. With `?:` in its place, GCC 12 warns that the absent value is uninitialised.
template <class Number>
std::optional<Number> only_if(bool present, Number value) {
  std::optional<Number> cell = value;
  if (!present) cell.reset();
  return cell;
}

}  // namespace otfmill::analysis
