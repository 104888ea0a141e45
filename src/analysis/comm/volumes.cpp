#include "analysis/comm/volumes.hpp"

#include "base/sorted_entries.hpp"

namespace otfmill::analysis {

using table::bytes_column;
using table::column;
using table::rank_column;

void Volumes::operator+=(const Volumes& more) {
  for (const auto& [pair, volume] : more.by_pair) by_pair[pair] += volume;
  for (std::size_t width = 0; width < by_width.size(); ++width) by_width[width] += more.by_width[width];
}

table::Batch Volumes::pair_rows() const {
  table::Batch batch(table::make_schema(
      {.name = "comm",
       .doc = "The messages between each pair of ranks.",
       .columns = {rank_column("sender", "").titled("Sender"), rank_column("receiver", "").titled("Receiver"),
                   column("messages", ColumnType::int64).titled("Messages"),
                   bytes_column("bytes", "").titled("Volume")},
       .weight = "bytes"}));
  const auto rank = [](std::uint32_t bits) { return table::only_if(bits != match::no_index, bits); };
  for (const auto& [pair, volume] :
       base::largest_first(by_pair, [](const Volume& cell) { return base::saturated(cell.bytes); })) {
    if (volume.messages > 0)
      batch.add_row(rank(pair.first), rank(pair.second), volume.messages, base::saturated(volume.bytes));
  }
  return batch;
}

table::Batch Volumes::size_rows() const {
  table::Batch batch(table::make_schema(
      "message_sizes", "The messages by size.",
      {bytes_column("min_bytes", "Null for impossible lengths.").or_null(), bytes_column("max_bytes", "").or_null(),
       column("messages", ColumnType::int64), bytes_column("bytes", "")}));
  for (std::size_t width = 0; width < by_width.size(); ++width) {
    const std::uint64_t limit = std::uint64_t{1} << width;
    const bool possible = width + 1 < by_width.size();
    const Volume& volume = by_width[width];
    if (volume.messages > 0)
      batch.add_row(table::only_if(possible, limit / 2), table::only_if(possible, limit - 1), volume.messages,
                    base::saturated(volume.bytes));
  }
  return batch;
}

}  // namespace otfmill::analysis
