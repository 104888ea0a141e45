#include "view/report/excerpts.hpp"

#include <algorithm>
#include <numeric>

namespace otfmill::view {

using table::Batch;
using table::Cells;

Excerpt largest_rows(const Batch& table, std::string_view column, std::size_t most_rows) {
  const Cells& values = table[column];
  const bool real = table.schema->columns[table.schema->index_of(column)].type == ColumnType::float64;
  std::vector<std::size_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  if (rows.size() > most_rows) {
    const auto key = [&](std::size_t row) {
      return std::pair(real ? -values.real(row) : -static_cast<double>(values.integer(row)), row);
    };
    std::nth_element(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(most_rows), rows.end(),
                     [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
    rows.resize(most_rows);
    std::sort(rows.begin(), rows.end());
  }
  Excerpt excerpt{Batch(table.schema), table.rows()};
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Cells& from = table.columns[index];
    for (const std::size_t row : rows) excerpt.table.columns[index].add_or_null(from.cells[row], !from.is_null(row));
  }
  return excerpt;
}

HeatMap heat_map(const Batch& matrix) {
  constexpr std::uint64_t most_cells_across = 128;
  const Cells& senders = matrix["sender"];
  const Cells& receivers = matrix["receiver"];
  const Cells& messages = matrix["messages"];
  const Cells& bytes = matrix["bytes"];
  std::vector<std::size_t> rows;
  HeatMap map{.first_rank = UINT64_MAX};
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    if (senders.is_null(row) || receivers.is_null(row)) continue;
    rows.push_back(row);
    map.first_rank = std::min({map.first_rank, senders.cells[row], receivers.cells[row]});
    map.last_rank = std::max({map.last_rank, senders.cells[row], receivers.cells[row]});
  }
  if (rows.empty()) return {};

  map.ranks_per_cell = (map.last_rank - map.first_rank) / most_cells_across + 1;
  const auto cell_of = [&](std::uint64_t rank) { return (rank - map.first_rank) / map.ranks_per_cell; };
  const std::size_t across = cell_of(map.last_rank) + 1;
  map.messages.assign(across, std::vector<std::uint64_t>(across));
  map.bytes = map.messages;
  for (const std::size_t row : rows) {
    const std::size_t sender = cell_of(senders.cells[row]);
    const std::size_t receiver = cell_of(receivers.cells[row]);
    map.messages[sender][receiver] += messages.cells[row];
    map.bytes[sender][receiver] += bytes.cells[row];
  }
  return map;
}

}  // namespace otfmill::view
