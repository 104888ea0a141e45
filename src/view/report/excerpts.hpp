#pragma once

// Cuts the analyses' tables down to what a page can hold.

#include <cstdint>
#include <string_view>
#include <vector>

#include "table/batch.hpp"

namespace otfmill::view {

struct Excerpt {
  table::Batch table;
  std::size_t rows_of_whole = 0;
};

/// The rows with the largest values in a column of numbers, in the table's order. Of equal ones the earlier are kept.
Excerpt largest_rows(const table::Batch& table, std::string_view column, std::size_t most_rows);

/// A matrix of messages with a cell for each pair of blocks of ranks.
struct HeatMap {
  std::uint64_t first_rank = 0;
  std::uint64_t last_rank = 0;
  std::uint64_t ranks_per_cell = 1;
  /// By sender, and then by receiver.
  std::vector<std::vector<std::uint64_t>> messages;
  std::vector<std::vector<std::uint64_t>> bytes;
};

/// Of the rows of `comm` in which both ranks are known.
HeatMap heat_map(const table::Batch& matrix);

}  // namespace otfmill::view
