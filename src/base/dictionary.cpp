#include "base/dictionary.hpp"

#include "base/text.hpp"

namespace otfmill::base {

std::uint32_t Dictionary::code_of(std::string_view text) {
  std::string valid = valid_utf8(text);
  const std::lock_guard lock(mutex_);
  if (const auto known = codes_.find(valid); known != codes_.end()) return known->second;
  const auto code = static_cast<std::uint32_t>(texts_.size());
  codes_.emplace(texts_.push_back(std::move(valid)), code);
  return code;
}

}  // namespace otfmill::base
