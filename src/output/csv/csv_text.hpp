#pragma once

#include <string>
#include <string_view>

#include "table/batch.hpp"

namespace otfmill::output {

/// A text as one CSV cell. Unless `raw`, one that a spreadsheet would run as a formula gets a leading apostrophe.
/// An empty text is quoted, which tells it from null.
std::string csv_cell(std::string_view text, bool always_quoted, bool raw);

/// A text as a JSON string.
std::string json_string(std::string_view text);

/// One row of a column of lists, as JSON.
std::string json_list(const table::Batch& batch, std::size_t column, std::size_t row);

}  // namespace otfmill::output
