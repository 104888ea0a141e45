#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/stable_list.hpp"

namespace otfmill::base {

/// Distinct texts, all valid UTF-8, numbered from 0. Text columns hold these codes. Threads may share one.
class Dictionary {
 public:
  /// The text's code, new if need be. This takes a lock: keep the result rather than ask for each event.
  std::uint32_t code_of(std::string_view text);

  const std::string& operator[](std::size_t code) const { return texts_[code]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string_view, std::uint32_t> codes_;
  StableList<std::string> texts_;
};

}  // namespace otfmill::base
