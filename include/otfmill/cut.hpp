#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "otfmill/options.hpp"

namespace otfmill {

class Trace;

struct CutOptions {
  /// Replace the archive that the folder holds.
  bool force = false;
};

struct CutResult {
  std::uint64_t events = 0;
  std::uint64_t locations = 0;
  /// About the source, and what was left out at the edges of the window.
  std::vector<std::string> warnings{};
};

/// Writes the selection as the archive `folder`/traces.otf2, whole or not at all, as `otfmill cut` does.
CutResult cut(const Trace& trace, const std::string& folder, const CutOptions& options = {},
              const ReadOptions& read = {});

}  // namespace otfmill
