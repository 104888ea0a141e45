// Records that may be too many for memory. They go in in any order, from any thread, and come out sorted.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "scan/packing.hpp"
#include "scan/scratch.hpp"
#include "scan/sorting.hpp"

namespace otfmill::scan {

/// A list of sorted blocks, which a reader merges. Records tend to come nearly in order, so few blocks overlap and that
/// costs little. Copies share the blocks.
template <class T>
class Spool {
  static_assert(std::has_unique_object_representations_v<T> && sizeof(T) % 8 == 0);

 public:
  static constexpr std::size_t block_bytes = 32 << 10;
  /// Packing needs room for one more.
  static constexpr std::size_t block_records = std::bit_floor(block_bytes / sizeof(T)) - 1;

  struct Block {
    Scratch::Block bytes;
    std::size_t count;
    SortKey first;
    SortKey last;
    /// The sum of the records' own, if they have a `fingerprint()`.
    std::uint64_t fingerprint;
  };

  explicit Spool(Scratch& scratch) : scratch_(&scratch) {}

  /// Sorts and stores the records, and empties the list.
  static Block make_block(Scratch& scratch, std::vector<T>& records) {
    const auto before = [](const T& a, const T& b) { return a.order() < b.order(); };
    thread_local std::vector<T> sorted;
    thread_local format::Bytes packed;
    const bool is_sorted = std::is_sorted(records.begin(), records.end(), before);
    if (!is_sorted) sort_records<T>(std::array{std::span<const T>(records)}, sorted);
    std::vector<T>& in_order = is_sorted ? records : sorted;
    Block block{{}, records.size(), in_order.front().order(), in_order.back().order(), 0};
    if constexpr (requires { &T::fingerprint; }) {
      for (const T& record : records) block.fingerprint += record.fingerprint();
    }
    in_order.emplace_back();
    pack_records(in_order.data(), block.count, sizeof(T), packed);
    block.bytes = scratch.keep(packed);
    records.clear();
    return block;
  }

  /// For a spool that one thread fills. Call `flush` after the last.
  void push(const T& record) {
    pending_.push_back(record);
    if (pending_.size() == block_records) flush();
  }
  void flush() {
    if (!pending_.empty()) blocks.push_back(make_block(*scratch_, pending_));
  }

  [[nodiscard]] std::uint64_t size() const {
    return total([](const Block& block) { return block.count; });
  }
  [[nodiscard]] std::uint64_t bytes() const {
    return total([](const Block& block) { return block.bytes.size; });
  }
  [[nodiscard]] std::uint64_t fingerprint() const {
    return total([](const Block& block) { return block.fingerprint; });
  }

  /// Takes a spool's blocks, and lets go of each when it has been read.
  class Reader {
   public:
    explicit Reader(Spool spool, bool backwards = false) : scratch_(spool.scratch_), backwards_(backwards) {
      spool.limit_overlap();
      waiting_ = std::move(spool.blocks);
      std::sort(waiting_.begin(), waiting_.end(),
                [&](const Block& a, const Block& b) { return precedes(start(b), start(a)); });
      refill();
    }

    /// Null at the end. It is valid until `pop`.
    [[nodiscard]] const T* peek() const { return next_; }

    /// That record and some that follow it, which are valid until `skip` has passed them all.
    [[nodiscard]] std::span<const T> ready() const { return {next_, end_}; }

    void skip(std::size_t count) {
      next_ += count;
      if (next_ == end_) refill();
    }
    void pop() { skip(1); }

   private:
    struct Open {
      std::vector<T> records;
      std::size_t next;
    };

    [[nodiscard]] bool precedes(const SortKey& a, const SortKey& b) const { return backwards_ ? b < a : a < b; }
    [[nodiscard]] const SortKey& start(const Block& block) const { return backwards_ ? block.last : block.first; }

    void open_next() {
      const Block& block = waiting_.back();
      std::vector<T>& records = open_.emplace_back(Open{std::move(spare_), 0}).records;
      records.resize(block.count + 1);
      unpack_records(scratch_->load(block.bytes, room_), block.count, sizeof(T), records.data());
      records.pop_back();
      if (backwards_) std::ranges::reverse(records);
      waiting_.pop_back();
    }

    /// Opens blocks, and returns a key up to which all records are in the open ones. The more those are, the fewer
    /// records of each it takes in.
    SortKey find_bound() {
      SortKey bound{};
      for (std::size_t index = 0;; ++index) {
        if (index == open_.size()) {
          if (waiting_.empty() || (index > 0 && !precedes(start(waiting_.back()), bound))) return bound;
          open_next();
        }
        const auto& [records, next] = open_[index];
        const std::size_t most = std::max(8 * block_records / (index + 1), block_records / 8) + 1;
        const SortKey reach = records[std::min(next + most, records.size()) - 1].order();
        if (index == 0 || precedes(reach, bound)) bound = reach;
      }
    }

    void refill() {
      for (Open& open : open_) {
        if (open.next == open.records.size()) spare_ = std::exchange(open.records, {});
      }
      std::erase_if(open_, [](const Open& open) { return open.records.empty(); });
      const SortKey bound = find_bound();
      const auto is_due = [&](const T& record) { return !precedes(bound, record.order()); };
      parts_.clear();
      for (auto& [records, next] : open_) {
        const std::span<const T> rest = std::span(records).subspan(next);
        if (is_due(rest[0]))
          next += parts_.emplace_back(rest.begin(), std::ranges::partition_point(rest, is_due)).size();
      }
      if (parts_.size() > 1) {
        sort_records<T>(parts_, merged_);
        if (backwards_) std::ranges::reverse(merged_);
        parts_ = {merged_};
      }
      next_ = parts_.empty() ? nullptr : parts_[0].data();
      end_ = parts_.empty() ? nullptr : next_ + parts_[0].size();
    }

    Scratch* scratch_;
    bool backwards_;
    std::vector<Block> waiting_;  ///< The next is last.
    std::vector<Open> open_;
    std::vector<std::span<const T>> parts_;
    std::vector<T> merged_;
    std::vector<T> spare_;
    const T* next_ = nullptr;
    const T* end_ = nullptr;
    format::Bytes room_;
  };

  template <class Visit>
  void each(Visit visit) const& {
    Spool(*this).each(visit);
  }
  template <class Visit>
  void each(Visit visit) && {
    for (Reader reader(std::move(*this)); reader.peek() != nullptr; reader.skip(reader.ready().size())) {
      for (const T& record : reader.ready()) visit(record);
    }
  }

  /// Visits together the records whose order starts with the same time.
  template <class Visit>
  void each_moment(Visit visit, bool backwards = false) && {
    std::vector<T> unfinished;
    for (Reader reader(std::move(*this), backwards); reader.peek() != nullptr; reader.skip(reader.ready().size())) {
      for (std::span<const T> rest = reader.ready(); !rest.empty();) {
        const std::int64_t time = (unfinished.empty() ? rest[0] : unfinished[0]).order()[0];
        std::size_t count = 0;
        while (count < rest.size() && rest[count].order()[0] == time) ++count;
        const bool may_go_on = count == rest.size();
        if (may_go_on || !unfinished.empty()) unfinished.insert(unfinished.end(), rest.begin(), rest.begin() + count);
        if (may_go_on) break;
        visit(unfinished.empty() ? rest.first(count) : std::span<const T>(unfinished));
        unfinished.clear();
        rest = rest.subspan(count);
      }
    }
    if (!unfinished.empty()) visit(std::span<const T>(unfinished));
  }

  /// The records whose order starts with a time from `from` to `to`, and the first after those.
  [[nodiscard]] std::vector<T> around(std::int64_t from, std::int64_t to) const {
    Spool part(*scratch_);
    const Block* first_after = nullptr;
    for (const Block& block : blocks) {
      if (block.last[0] >= from && block.first[0] <= to) part.blocks.push_back(block);
      if (block.first[0] > to && (first_after == nullptr || block.first < first_after->first)) first_after = &block;
    }
    if (first_after != nullptr) part.blocks.push_back(*first_after);
    std::vector<T> records;
    for (Reader reader(std::move(part)); reader.peek() != nullptr; reader.pop()) {
      const std::int64_t time = reader.peek()->order()[0];
      if (time >= from) records.push_back(*reader.peek());
      if (time > to) break;
    }
    return records;
  }

  std::vector<Block> blocks;

 private:
  template <class Measure>
  [[nodiscard]] std::uint64_t total(Measure measure) const {
    std::uint64_t sum = 0;
    for (const Block& block : blocks) sum += measure(block);
    return sum;
  }

  /// A run is blocks that follow each other in order.
  [[nodiscard]] std::size_t runs() const {
    std::size_t count = 1;
    for (std::size_t index = 1; index < blocks.size(); ++index)
      count += blocks[index].first < blocks[index - 1].last ? 1 : 0;
    return count;
  }

  [[nodiscard]] std::size_t overlap() const {
    std::vector<std::pair<SortKey, int>> edges;
    for (const Block& block : blocks) edges.insert(edges.end(), {{block.first, -1}, {block.last, 1}});
    std::sort(edges.begin(), edges.end());
    int open = 0;
    int most = 0;
    for (const auto& [key, change] : edges) most = std::max(most, open -= change);
    return static_cast<std::size_t>(most);
  }

  /// Where a reader would have to hold too many blocks at once, this merges groups of them first.
  void limit_overlap() {
    flush();
    const std::size_t most = std::max<std::size_t>(scratch_->working_bytes() / block_bytes, 4);
    while (blocks.size() > most && runs() > most && overlap() > most) {
      std::vector<Block> unmerged = std::exchange(blocks, {});
      Spool group(*scratch_);
      std::size_t merged_runs = 0;
      for (std::size_t index = 0; index < unmerged.size(); ++index) {
        const bool ends_run = index + 1 == unmerged.size() || unmerged[index + 1].first < unmerged[index].last;
        group.blocks.push_back(std::move(unmerged[index]));
        if (!ends_run || (++merged_runs % most != 0 && index + 1 < unmerged.size())) continue;
        std::exchange(group, Spool(*scratch_)).each([&](const T& record) { push(record); });
        flush();
      }
    }
  }

  Scratch* scratch_;
  std::vector<T> pending_;
};

}  // namespace otfmill::scan
