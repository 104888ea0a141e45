#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/stable_list.hpp"

namespace otfmill::base {

/// Distinct texts, all valid UTF-8, numbered from 0. Text columns hold these codes. Thread-safe.
class Dictionary {
 public:
  Dictionary() = default;
  /// Starts empty and has codes of its own, but keeps its texts in `store`. So a trace's strings are hashed and stored
  /// once, however many columns show them.
  explicit Dictionary(std::shared_ptr<Dictionary> store) : store_(std::move(store)) {}

  /// The text's code, new if need be. This takes a lock: keep the result rather than ask for each event.
  std::uint32_t code_of(std::string_view text);
  /// The same for a few dozen texts, whose misses of the cache then overlap. Not for one with a store.
  std::vector<std::uint32_t> codes_of(std::span<const std::string> texts);
  /// The same for a text of another dictionary. It needs no search if that is this one's store.
  std::uint32_t code_of(const Dictionary& other, std::uint32_t code);

  [[nodiscard]] bool has_store() const { return store_ != nullptr; }
  const std::string& operator[](std::size_t code) const { return *texts_[code]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

 private:
  static constexpr std::uint32_t absent = UINT32_MAX;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t code = absent;
  };

  std::uint32_t find_or_add(std::uint32_t hash, std::string valid);
  std::uint32_t add(const std::string& text);
  Slot& slot_of(std::uint32_t hash, std::string_view text);
  void grow();

  std::mutex mutex_;
  StableList<const std::string*> texts_;

  std::shared_ptr<Dictionary> store_;
  std::vector<std::uint32_t> by_code_in_store_;

  // Without a store: the texts, and a hash table with open addressing.
  std::deque<std::string> own_texts_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace otfmill::base
