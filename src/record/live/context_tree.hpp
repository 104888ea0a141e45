#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "record/live/loaded_modules.hpp"
#include "record/unwind/unwinder.hpp"

namespace otfmill::record {

/// The calling contexts of this process, each written to the journal when it is first asked for. Thread-safe.
class ContextTree {
 public:
  /// It is never destroyed.
  static ContextTree& instance();

  /// Both give an undefined id once the recording has stopped, and the first also when the tree is full.
  CallingContextId child(CallingContextId parent, const StackFrame& frame);
  CallingContextId child(CallingContextId parent, RegionId region);

  /// Call this before a library may be unloaded, and again once the samples of that time are written.
  void note_libraries();
  /// It moves on when a library was unloaded. What was known of any address is then out of date.
  static std::uint64_t generation() { return generation_.load(std::memory_order_relaxed); }

 private:
  void refresh_modules();
  CallingContextId add(const Journal::Context& context);

  static inline std::atomic<std::uint64_t> generation_ = 0;
  std::mutex mutex_;
  LoadedModules modules_;
  std::map<Journal::Module, std::int64_t> module_numbers_;
  std::map<Journal::Context, CallingContextId> ids_;
};

}  // namespace otfmill::record
