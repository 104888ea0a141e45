#include "base/dictionary.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace otfmill::base {
namespace {

std::uint32_t hash_of(const std::string& text) { return static_cast<std::uint32_t>(std::hash<std::string>()(text)); }

}  // namespace

std::uint32_t Dictionary::code_of(std::string_view text) {
  if (store_) return code_of(*store_, store_->code_of(text));
  std::string valid = valid_utf8(text);
  const std::uint32_t hash = hash_of(valid);
  const std::lock_guard lock(mutex_);
  return find_or_add(hash, std::move(valid));
}

std::vector<std::uint32_t> Dictionary::codes_of(std::span<const std::string> texts) {
  std::vector<std::string> valid;
  std::vector<std::uint32_t> hashes;
  for (const std::string& text : texts) hashes.push_back(hash_of(valid.emplace_back(valid_utf8(text))));
  const std::lock_guard lock(mutex_);
  for (const std::uint32_t hash : hashes) __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  std::vector<std::uint32_t> codes(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) codes[i] = find_or_add(hashes[i], std::move(valid[i]));
  return codes;
}

std::uint32_t Dictionary::find_or_add(std::uint32_t hash, std::string valid) {
  if (2 * size() >= slots_.size()) grow();
  Slot& slot = slot_of(hash, valid);
  if (slot.code == absent) slot = {hash, add(own_texts_.emplace_back(std::move(valid)))};
  return slot.code;
}

std::uint32_t Dictionary::code_of(const Dictionary& other, std::uint32_t code) {
  if (&other != store_.get()) return code_of(other[code]);
  const std::lock_guard lock(mutex_);
  if (code >= by_code_in_store_.size())
    by_code_in_store_.resize(std::clamp<std::size_t>(std::size_t{2} * code, code + 1, other.size()), absent);
  std::uint32_t& own = by_code_in_store_[code];
  if (own == absent) own = add(other[code]);
  return own;
}

std::uint32_t Dictionary::add(const std::string& text) {
  texts_.push_back(&text);
  return static_cast<std::uint32_t>(size() - 1);
}

Dictionary::Slot& Dictionary::slot_of(std::uint32_t hash, std::string_view text) {
  for (std::size_t place = hash;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.code == absent || (slot.hash == hash && (*this)[slot.code] == text)) return slot;
  }
}

void Dictionary::grow() {
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.code == absent) continue;
    std::size_t place = slot.hash;
    while (slots_[place & (slots_.size() - 1)].code != absent) ++place;
    slots_[place & (slots_.size() - 1)] = slot;
  }
}

}  // namespace otfmill::base
