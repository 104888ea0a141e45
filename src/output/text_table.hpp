#pragma once

// A table for people to read, as its schema describes it.

#include <cstddef>
#include <optional>
#include <string>

#include "table/batch.hpp"

namespace otfmill::output {

/// Shows the `top` rows of each section or, if that is 0, everything with whole names. Ends by saying how many rows
/// are not shown. Text is demangled and made printable.
std::string text_table(const table::Batch& table, std::optional<std::size_t> top = {});

}  // namespace otfmill::output
