#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/dictionary.hpp"
#include "base/id_index.hpp"
#include "base/stable_list.hpp"
#include "format/limits.hpp"
#include "otfmill/error.hpp"
#include "trace/definitions.hpp"

namespace otfmill::trace {

/// Numbers the definitions of one kind from 0, whatever their ids, so that a scan can index arrays with them.
/// An id that events use without a definition gets a placeholder after them, on any thread: arrays must grow.
template <class Entry>
class Catalog {
 public:
  const Entry& operator[](std::size_t index) const {
    return index < defined_.size() ? defined_[index] : placeholders_[index - defined_.size()];
  }
  [[nodiscard]] std::size_t size() const { return defined_.size() + placeholders_.size(); }
  [[nodiscard]] std::span<const Entry> defined() const { return defined_; }
  [[nodiscard]] const base::IdIndex<>& defined_by_id() const { return by_id_; }

  /// The entries' `name` is a code of this.
  [[nodiscard]] const std::shared_ptr<base::Dictionary>& names() const { return names_; }
  [[nodiscard]] const std::string& name(std::size_t index) const { return (*names_)[(*this)[index].name]; }

 protected:
  Catalog(const Definitions& definitions, std::string path)
      : path_(std::move(path)), names_(definitions.make_dictionary()) {}

  void define(std::uint64_t id, Entry entry) {
    by_id_.set(id, static_cast<std::uint32_t>(defined_.size()));
    defined_.push_back(entry);
  }

  template <class MakePlaceholder>
  std::uint32_t index_or_placeholder(std::uint64_t id, MakePlaceholder make) const {
    if (const std::uint32_t index = by_id_[id]; index != base::IdIndex<>::absent) return index;
    const std::lock_guard lock(mutex_);
    if (const auto known = placeholders_by_id_.find(id); known != placeholders_by_id_.end()) return known->second;
    if (placeholders_.size() == format::limits::max_undefined_ids) {
      throw LimitError(path_ + ": events use more undefined ids than the limit of " +
                       std::to_string(placeholders_.size()));
    }
    placeholders_.push_back(make());
    return placeholders_by_id_[id] = static_cast<std::uint32_t>(size() - 1);
  }

 private:
  std::string path_;
  std::shared_ptr<base::Dictionary> names_;
  std::vector<Entry> defined_;
  base::IdIndex<> by_id_;
  mutable std::mutex mutex_;
  mutable base::StableList<Entry> placeholders_;
  mutable std::unordered_map<std::uint64_t, std::uint32_t> placeholders_by_id_;
};

}  // namespace otfmill::trace
