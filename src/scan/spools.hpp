#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "base/key_index.hpp"
#include "scan/crew.hpp"
#include "scan/spool.hpp"

namespace otfmill::scan {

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
      if (key != last_key_ || keys_.size() == 0) {
        last_ = keys_.number_of({key.first, key.second});
        last_key_ = key;
        if (last_ == pending_.size()) pending_.emplace_back();
      }
      pending_[last_].push_back(record);
      if (pending_[last_].size() == Spool<T>::block_records) spools_->add(key, pending_[last_]);
      if (keys_.size() > most_keys_ && ++added_ % (most_keys_ * Spool<T>::block_records) == 0) flush();
    }
    void flush() {
      for (std::size_t index = 0; index < keys_.size(); ++index) {
        if (!pending_[index].empty()) spools_->add({keys_[index].first, keys_[index].second}, pending_[index]);
      }
      pending_.resize(std::min(pending_.size(), most_keys_));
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
  [[nodiscard]] Spool<T> at(Key key) const {
    const auto found = by_key.find(key);
    return found != by_key.end() ? found->second : Spool<T>(*scratch_);
  }
  [[nodiscard]] std::vector<T> around(Key key, std::int64_t from, std::int64_t to) const {
    const auto found = by_key.find(key);
    return found != by_key.end() ? found->second.around(from, to) : std::vector<T>();
  }
  /// Threads may take different keys at once.
  Spool<T> take(Key key) {
    const auto found = by_key.find(key);
    return found != by_key.end() ? std::exchange(found->second, Spool<T>(*scratch_)) : Spool<T>(*scratch_);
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
    using Parcel = std::vector<std::tuple<Key, std::size_t, SortKey, SortKey, std::uint64_t, format::Bytes>>;
    const std::size_t bytes_per_round = std::max(scratch_->working_bytes() / crew.size, 4 * Spool<T>::block_bytes);
    while (crew.any(!leaving.empty())) {
      std::vector<Parcel> parcels(crew.size);
      format::Bytes room;
      for (std::size_t bytes = 0; !leaving.empty() && bytes < bytes_per_round; leaving.pop_back()) {
        const auto& [key, block] = leaving.back();
        std::get<format::Bytes>(parcels[owner(key)].emplace_back(key, block.count, block.first, block.last,
                                                                 block.fingerprint, format::Bytes()))
            .append(scratch_->load(block.bytes, room));
        bytes += block.bytes.size;
      }
      for (const Parcel& parcel : crew.exchange_values(parcels)) {
        for (const auto& [key, count, first, last, fingerprint, bytes] : parcel)
          add(key, {scratch_->keep(bytes), count, first, last, fingerprint});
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
