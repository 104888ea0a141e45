#pragma once

#include <array>
#include <map>

#include "base/wide_sum.hpp"
#include "match/records.hpp"
#include "table/batch.hpp"

namespace otfmill::analysis {

struct Volume {
  std::int64_t messages = 0;
  base::Int128 bytes = 0;

  void add(std::uint64_t length) {
    ++messages;
    bytes += match::is_plausible_length(length) ? length : 0;
  }
  void operator+=(const Volume& more) {
    messages += more.messages;
    bytes += more.bytes;
  }
};

/// Messages by pair of ranks, and by size.
struct Volumes {
  using Rank = std::optional<std::uint32_t>;

  /// Holds only the pairs that talk. An unknown rank is `no_index`.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Volume> by_pair;
  /// By the bits of the length. The last is for impossible lengths.
  std::array<Volume, 64> by_width{};

  Volume& of_pair(Rank sender, Rank receiver) {
    return by_pair[{sender.value_or(match::no_index), receiver.value_or(match::no_index)}];
  }
  Volume& of_size(std::uint64_t bytes) {
    return match::is_plausible_length(bytes) ? by_width[std::bit_width(bytes)] : by_width.back();
  }
  void add(Rank sender, Rank receiver, std::uint64_t bytes) {
    of_pair(sender, receiver).add(bytes);
    of_size(bytes).add(bytes);
  }
  void operator+=(const Volumes& more);

  [[nodiscard]] table::Batch pair_rows() const;
  [[nodiscard]] table::Batch size_rows() const;

  static auto fields(auto& it) { return std::tie(it.by_pair, it.by_width); }
};

}  // namespace otfmill::analysis
