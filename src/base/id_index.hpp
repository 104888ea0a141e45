#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace otfmill::base {

/// Maps ids to numbers. Small ids are an array lookup; memory follows the count of ids, never their size.
template <class Number = std::uint32_t>
class IdIndex {
 public:
  static constexpr Number absent = ~Number{0};

  void set(std::uint64_t id, Number number) {
    if (id >= 4 * ++count_ + 1024) {
      sparse_[id] = number;
      return;
    }
    if (id >= dense_.size()) dense_.resize(id + 1, absent);
    dense_[id] = number;
  }

  Number operator[](std::uint64_t id) const {
    if (id < dense_.size() && dense_[id] != absent) [[likely]]
      return dense_[id];
    if (sparse_.empty()) return absent;
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? absent : found->second;
  }

  [[nodiscard]] bool contains(std::uint64_t id) const { return (*this)[id] != absent; }

  /// The part that is an array. It may hold `absent`.
  [[nodiscard]] const std::vector<Number>& dense() const { return dense_; }

 private:
  std::vector<Number> dense_;
  std::unordered_map<std::uint64_t, Number> sparse_;
  std::uint64_t count_ = 0;
};

}  // namespace otfmill::base
