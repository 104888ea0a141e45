#pragma once

#include <span>
#include <vector>

#include "analysis/waits/history.hpp"

namespace otfmill::analysis {

/// What one location did before the time that the search for causes has got to, the latest first.
class Past {
 public:
  struct Entry {
    std::int64_t end;
    std::int64_t time;
    std::uint32_t name;                    ///< `no_index` for a wait.
    std::uint32_t peer = match::no_index;  ///< Of a wait that is not traced yet.
    double passed_on = 0;                  ///< What a wait has cost others.
  };

  Past(scan::Spool<Effort> efforts, scan::Spool<match::Wait> waits)
      : efforts_(std::move(efforts), true), waits_(std::move(waits), true) {}

  /// Makes `entries()` those from `since` to `now`, and perhaps more. Returns `since`, or a later time if they are too
  /// many.
  template <class NameOf>
  std::int64_t cover(std::int64_t since, std::int64_t now, NameOf& name_of) {
    constexpr std::size_t most_entries = 1024;
    while (first_ < entries_.size() && entries_[first_].end > now) ++first_;
    if (first_ > entries().size() + 16)
      entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
    while (true) {
      const match::Wait* const wait = waits_.peek();
      const Effort* const effort = efforts_.peek();
      const bool is_wait = wait != nullptr && (effort == nullptr || wait->end >= effort->end);
      const std::int64_t end = is_wait ? wait->end : effort != nullptr ? effort->end : INT64_MIN;
      if (end <= since) return since;
      if (entries().size() >= most_entries && end < entries_.back().end) return end;
      if (is_wait) {
        waits_from_ = wait->start;
        if (end <= now) add(end, end - wait->start, match::no_index).peer = wait->peer;
        waits_.pop();
      } else {
        if (end <= std::min(now, waits_from_)) add(end, effort->time, name_of(effort->what));
        efforts_.pop();
      }
    }
  }

  /// With the part of each entry's time that lies after `since`.
  template <class Visit>
  void each_since(std::int64_t since, Visit visit) {
    for (Entry& entry : entries()) {
      if (entry.end <= since) return;
      visit(entry, since < entry.end - entry.time ? entry.time : entry.end - since);
    }
  }

  std::span<Entry> entries() { return std::span(entries_).subspan(first_); }

 private:
  /// Field by field: a copy of a struct that was just put together would stall.
  Entry& add(std::int64_t end, std::int64_t time, std::uint32_t name) {
    Entry& entry = entries_.emplace_back();
    std::tie(entry.end, entry.time, entry.name) = std::tie(end, time, name);
    return entry;
  }

  std::vector<Entry> entries_;
  std::size_t first_ = 0;
  scan::Spool<Effort>::Reader efforts_;
  scan::Spool<match::Wait>::Reader waits_;
  std::int64_t waits_from_ = INT64_MAX;
};

}  // namespace otfmill::analysis
