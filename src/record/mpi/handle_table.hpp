#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "record/live/recording.hpp"

namespace otfmill::record {

/// What the recorder knows of each open window or file. Thread-safe. It is empty while there is no recording, as in a
/// child of `fork`.
template <class Handle, class State>
class HandleTable {
 public:
  /// `make` gets the next number, and runs under the lock, so that the journal has the things in that order.
  State add(Handle handle, auto make) {
    const std::lock_guard lock(mutex_);
    return states_[handle] = make(added_++);
  }

  void with(Handle handle, auto use) {
    if (!is_recording()) return;
    const std::lock_guard lock(mutex_);
    if (const auto found = states_.find(handle); found != states_.end()) use(found->second);
  }

  /// Call this before MPI frees the handle, since another thread may then get the same one.
  std::optional<State> take(const Handle* handle) {
    if (handle == nullptr || !is_recording()) return std::nullopt;
    const std::lock_guard lock(mutex_);
    auto node = states_.extract(*handle);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
  }

 private:
  static bool is_recording() { return Recording::instance() != nullptr && !Recording::instance()->stopped(); }

  std::mutex mutex_;
  std::map<Handle, State> states_;
  std::uint32_t added_ = 0;
};

}  // namespace otfmill::record
