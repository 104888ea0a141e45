#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "format/limits.hpp"
#include "scan/piece.hpp"

namespace otfmill::match {

/// What a transfer and an I/O operation have in common.
struct JoinedOperation {
  std::uint64_t event = 0;  ///< The position of its begin.
  std::uint64_t call = 0;   ///< The position of the Enter around that; 0 if there is none, or calls were not asked for.
  std::int64_t start = 0;
  std::int64_t end = 0;  ///< Its start, unless it is completed.
  std::optional<std::int64_t> bytes{};
  bool completed = false;

  static JoinedOperation begun_at(const scan::Piece& piece, std::uint32_t event, bool with_call) {
    return {piece.first_event + event, with_call ? piece.call_of(event) : 0, piece.times[event], piece.times[event]};
  }

  void complete(std::int64_t time) {
    end = std::max(start, time);
    completed = true;
  }

  [[nodiscard]] std::int64_t time_in(trace::Window window) const { return window.within({start, end}).length(); }

  /// A window that has a part of the time has that part of the bytes.
  [[nodiscard]] std::int64_t bytes_in(trace::Window window) const {
    const std::int64_t time = time_in(window);
    if (time == end - start) return bytes.value_or(0);
    return static_cast<std::int64_t>(trace::Int128{bytes.value_or(0)} * time / (end - start));
  }
};

/// Score-P writes the largest number for a size that it does not know, and for a call that returned -1.
inline std::optional<std::int64_t> known_size(std::uint64_t bytes) {
  std::optional<std::int64_t> size = static_cast<std::int64_t>(bytes);
  if (bytes > INT64_MAX) size.reset();
  return size;
}

/// The operations of one location that have begun and are not completed.
template <class Operation>
class OpenOperations {
 public:
  /// A window or a handle, and a matching id.
  using Key = std::pair<std::uint32_t, std::uint64_t>;

  /// Beyond the limit, `give_up` gets those that have waited longer.
  template <class Visit>
  void add(Key key, const Operation& operation, const Visit& give_up) {
    if (recent_.size() == most_recent) {
      if (older_.size() + most_recent >= format::limits::max_open_operations) take_older(give_up);
      older_.insert(recent_.front());
      recent_.erase(recent_.begin());
    }
    recent_.emplace_back(key, operation);
  }

  /// Hands over all that have this key. Returns whether there were any.
  template <class Visit>
  bool take(Key key, const Visit& visit) {
    const std::size_t before = size();
    if (!older_.empty()) {
      const auto [first, last] = older_.equal_range(key);
      std::for_each(first, last, [&](auto& entry) { visit(entry.second); });
      older_.erase(first, last);
    }
    for (auto entry = recent_.begin(); entry != recent_.end();) {
      if (entry->first == key) visit(entry->second);
      entry = entry->first == key ? recent_.erase(entry) : entry + 1;
    }
    return size() < before;
  }

  template <class Visit>
  void take_all(const Visit& visit) {
    take_older(visit);
    for (auto& [key, operation] : std::exchange(recent_, {})) visit(operation);
  }

  [[nodiscard]] std::size_t size() const { return recent_.size() + older_.size(); }

  template <class Visit>
  void each(const Visit& visit) const {
    for (const auto& [key, operation] : older_) visit(operation);
    for (const auto& [key, operation] : recent_) visit(operation);
  }

 private:
  /// Most operations are completed at once, so a short list finds them faster than a map.
  static constexpr std::size_t most_recent = 8;

  template <class Visit>
  void take_older(const Visit& visit) {
    for (auto& [key, operation] : std::exchange(older_, {})) visit(operation);
  }

  std::vector<std::pair<Key, Operation>> recent_;
  std::multimap<Key, Operation> older_;
};

}  // namespace otfmill::match
