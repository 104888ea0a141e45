#pragma once

// Scope guards for otfmill/record.h. They need C++11, and nothing to link.

#include "otfmill/record.h"

namespace otfmill {

/// A region that lasts as long as this object.
class RegionScope {
 public:
  explicit RegionScope(otfmill_region region) : region_(region) { otfmill_region_begin(region_); }
  /// Looks the name up, under a lock. In a hot loop, define the region once and pass its handle.
  explicit RegionScope(const char* name) : RegionScope(otfmill_define_region(name)) {}
  RegionScope(const RegionScope&) = delete;
  RegionScope& operator=(const RegionScope&) = delete;
  ~RegionScope() { otfmill_region_end(region_); }

 private:
  otfmill_region region_;
};

/// Marks a runtime's own code or, given `false`, application code that the runtime calls.
class InternalScope {
 public:
  explicit InternalScope(bool internal = true) : before_(otfmill_set_internal(internal ? 1 : 0)) {}
  InternalScope(const InternalScope&) = delete;
  InternalScope& operator=(const InternalScope&) = delete;
  ~InternalScope() { otfmill_set_internal(before_); }

 private:
  int before_;
};

/// One run of an active message's handler.
class HandlerScope {
 public:
  HandlerScope(otfmill_message message, otfmill_region handler) : run_(otfmill_handler_begin(message, handler)) {}
  HandlerScope(const HandlerScope&) = delete;
  HandlerScope& operator=(const HandlerScope&) = delete;
  ~HandlerScope() { otfmill_handler_end(run_); }

 private:
  unsigned run_;
};

}  // namespace otfmill
