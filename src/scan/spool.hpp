// Records that may be too many for memory. They go in in any order, from any thread, and come out sorted.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "base/key_index.hpp"
#include "scan/crew.hpp"
#include "scan/scratch.hpp"

namespace otfmill::scan {

/// What a record's `order()` gives. Records that differ in a way that matters must differ in it, so that no result
/// depends on threads or memory.
using SortKey = std::array<std::int64_t, 3>;

/// A list of sorted blocks, which a reader merges. Records tend to come nearly in order, so few blocks overlap and that
/// costs little. Copies share the blocks.
template <class T>
class Spool {
  static_assert(std::has_unique_object_representations_v<T> && sizeof(T) % 8 == 0);

 public:
  static constexpr std::size_t block_bytes = 32 << 10;
  static constexpr std::size_t block_records = block_bytes / sizeof(T);

  struct Block {
    Scratch::Block bytes;
    std::size_t count;
    SortKey first;
    SortKey last;
  };

  explicit Spool(Scratch& scratch) : scratch_(&scratch) {}

  /// Sorts and stores the records, and empties the list.
  static Block make_block(Scratch& scratch, std::vector<T>& records) {
    const auto before = [](const T& a, const T& b) { return a.order() < b.order(); };
    if (!std::is_sorted(records.begin(), records.end(), before)) std::sort(records.begin(), records.end(), before);
    thread_local format::Bytes packed;
    pack_words(records.data(), records.size(), sizeof(T) / 8, packed);
    Block block{scratch.keep(packed), records.size(), records.front().order(), records.back().order()};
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

  /// Takes a spool's blocks, and lets go of each when it has been read.
  class Reader {
   public:
    explicit Reader(Spool spool, bool backwards = false) : scratch_(spool.scratch_), backwards_(backwards) {
      spool.limit_overlap();
      waiting_ = std::move(spool.blocks);
      std::sort(waiting_.begin(), waiting_.end(),
                [&](const Block& a, const Block& b) { return precedes(start(b), start(a)); });
      settle();
    }

    /// Null at the end. It is valid until `pop`.
    [[nodiscard]] const T* peek() const { return next_; }

    void pop() {
      ++next_;
      if (next_ == end_ || (bounded_ && precedes(bound_, next_->order()))) settle();
    }

   private:
    struct Open {
      SortKey key;
      std::vector<T> records;
      std::size_t next;
    };

    [[nodiscard]] bool precedes(const SortKey& a, const SortKey& b) const { return backwards_ ? b < a : a < b; }
    [[nodiscard]] const SortKey& start(const Block& block) const { return backwards_ ? block.last : block.first; }

    /// Goes on with the block whose next record comes first, up to where another one is due.
    void settle() {
      const auto later = [&](const Open& a, const Open& b) { return precedes(b.key, a.key); };
      if (next_ != end_) {
        open_.push_back({next_->order(), {}, static_cast<std::size_t>(next_ - current_.data())});
        open_.back().records.swap(current_);
        std::push_heap(open_.begin(), open_.end(), later);
      }
      next_ = end_ = nullptr;
      if (!waiting_.empty() && (open_.empty() || precedes(start(waiting_.back()), open_.front().key))) {
        current_.resize(waiting_.back().count);
        unpack_words(scratch_->load(waiting_.back().bytes, room_), current_.size(), sizeof(T) / 8, current_.data());
        waiting_.pop_back();
        if (backwards_) std::reverse(current_.begin(), current_.end());
        next_ = current_.data();
      } else if (!open_.empty()) {
        std::pop_heap(open_.begin(), open_.end(), later);
        current_.swap(open_.back().records);
        next_ = current_.data() + open_.back().next;
        open_.pop_back();
      } else {
        return;
      }
      end_ = current_.data() + current_.size();
      bounded_ = !open_.empty() || !waiting_.empty();
      if (!waiting_.empty()) bound_ = start(waiting_.back());
      if (!open_.empty() && (waiting_.empty() || precedes(open_.front().key, bound_))) bound_ = open_.front().key;
      bounded_ = bounded_ && precedes(bound_, current_.back().order());
    }

    Scratch* scratch_;
    bool backwards_;
    std::vector<Block> waiting_;  ///< The next is last.
    std::vector<Open> open_;      ///< A heap.
    std::vector<T> current_;
    const T* next_ = nullptr;
    const T* end_ = nullptr;
    bool bounded_ = false;
    SortKey bound_{};
    format::Bytes room_;
  };

  template <class Visit>
  void each(Visit visit) const& {
    Spool(*this).each(visit);
  }
  template <class Visit>
  void each(Visit visit) && {
    for (Reader reader(std::move(*this)); reader.peek() != nullptr; reader.pop()) visit(*reader.peek());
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

/// A spool for each key.
template <class T>
class Spools {
 public:
  using Key = std::pair<std::uint32_t, std::uint32_t>;

  explicit Spools(Scratch& scratch) : scratch_(&scratch) {}

  /// Not thread-safe: use one per thread. Call `flush` after the last record.
  class Writer {
   public:
    explicit Writer(Spools& spools) : spools_(&spools) {}

    void add(Key key, const T& record) {
      if (key != last_key_ || pending_.empty()) {
        last_ = keys_.number_of({key.first, key.second});
        last_key_ = key;
        if (last_ == pending_.size()) pending_.emplace_back();
      }
      pending_[last_].push_back(record);
      if (pending_[last_].size() == Spool<T>::block_records) spools_->add(key, pending_[last_]);
      if (pending_.size() > most_keys_ && ++added_ % (most_keys_ * Spool<T>::block_records) == 0) flush();
    }
    void flush() {
      for (std::size_t index = 0; index < pending_.size(); ++index) {
        if (!pending_[index].empty()) spools_->add({keys_[index].first, keys_[index].second}, pending_[index]);
      }
      pending_.clear();
      keys_.clear();
    }

   private:
    Spools* spools_;
    std::size_t most_keys_ = spools_->scratch_->working_bytes() / Spool<T>::block_bytes + 4;
    base::KeyIndex keys_;
    std::vector<std::vector<T>> pending_;
    Key last_key_{};
    std::uint32_t last_ = 0;
    std::uint64_t added_ = 0;
  };

  /// Thread-safe. It empties the list.
  void add(Key key, std::vector<T>& records) { add(key, Spool<T>::make_block(*scratch_, records)); }

  // The rest is for when no thread adds any more.

  /// An empty one if there is none.
  [[nodiscard]] Spool<T> at(Key key) const { return by_key.contains(key) ? by_key.at(key) : Spool<T>(*scratch_); }
  [[nodiscard]] std::vector<T> around(Key key, std::int64_t from, std::int64_t to) const {
    return by_key.contains(key) ? by_key.at(key).around(from, to) : std::vector<T>();
  }
  /// Threads may take different keys at once.
  Spool<T> take(Key key) {
    return by_key.contains(key) ? std::exchange(by_key.at(key), Spool<T>(*scratch_)) : Spool<T>(*scratch_);
  }
  [[nodiscard]] Spool<T> all() const {
    Spool<T> merged(*scratch_);
    for (const auto& [key, spool] : by_key)
      merged.blocks.insert(merged.blocks.end(), spool.blocks.begin(), spool.blocks.end());
    return merged;
  }
  [[nodiscard]] std::uint64_t bytes() const {
    std::uint64_t sum = 0;
    for (const auto& [key, spool] : by_key) sum += spool.bytes();
    return sum;
  }

  /// All ranks call this. Each key's records go to the rank `owner(key)`, a few megabytes at a time.
  template <class Owner>
  void redistribute(Crew& crew, Owner owner) {
    if (crew.size == 1) return;
    std::vector<std::pair<Key, typename Spool<T>::Block>> leaving;
    std::erase_if(by_key, [&](const auto& entry) {
      if (owner(entry.first) == crew.rank) return false;
      for (const auto& block : entry.second.blocks) leaving.emplace_back(entry.first, block);
      return true;
    });
    using Parcel = std::vector<std::tuple<Key, std::size_t, SortKey, SortKey, format::Bytes>>;
    const std::size_t bytes_per_round = std::max(scratch_->working_bytes() / crew.size, 4 * Spool<T>::block_bytes);
    while (crew.any(!leaving.empty())) {
      std::vector<Parcel> parcels(crew.size);
      format::Bytes room;
      for (std::size_t bytes = 0; !leaving.empty() && bytes < bytes_per_round; leaving.pop_back()) {
        const auto& [key, block] = leaving.back();
        std::get<format::Bytes>(
            parcels[owner(key)].emplace_back(key, block.count, block.first, block.last, format::Bytes()))
            .append(scratch_->load(block.bytes, room));
        bytes += block.bytes.size;
      }
      for (const Parcel& parcel : crew.exchange_values(parcels)) {
        for (const auto& [key, count, first, last, bytes] : parcel)
          add(key, {scratch_->keep(bytes), count, first, last});
      }
    }
  }

  void gather(Crew& crew) {
    redistribute(crew, [](Key /*key*/) { return std::size_t{0}; });
  }
  /// For keys that start with a location.
  void send_to_readers(Crew& crew) {
    redistribute(crew, [&](Key key) { return crew.reader_of(key.first); });
  }

  std::map<Key, Spool<T>> by_key;

 private:
  void add(Key key, Spool<T>::Block block) {
    const std::lock_guard lock(*mutex_);
    by_key.try_emplace(key, *scratch_).first->second.blocks.push_back(std::move(block));
  }

  Scratch* scratch_;
  std::shared_ptr<std::mutex> mutex_ = std::make_shared<std::mutex>();
};

}  // namespace otfmill::scan
