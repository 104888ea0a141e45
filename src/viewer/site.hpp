#pragma once

// `otfmill view`: who may ask, and for what.

#include <cstdint>
#include <functional>
#include <string>

#include "base/note.hpp"
#include "otfmill/options.hpp"
#include "trace/archive.hpp"

namespace otfmill::view {

struct SiteOptions {
  /// 0 takes any free one.
  std::uint16_t port = 0;
  /// Called first. Whoever knows the address can read the trace.
  std::function<void(const std::string& address)> listening;
  /// Called once the index is built.
  std::function<void(const base::Notes& warnings)> ready;
  /// Called whenever the page is fetched, on any thread.
  std::function<void()> visited;
};

/// Serves until the process ends.
[[noreturn]] void serve_viewer(const trace::Archive& archive, const ReadOptions& read, const SiteOptions& options);

}  // namespace otfmill::view
