#pragma once

#include <cstdint>
#include <string>

#include "base/note.hpp"
#include "otfmill/options.hpp"
#include "trace/archive.hpp"

namespace otfmill::jobs {

struct CutReport {
  std::uint64_t events = 0;  ///< Written.
  std::uint64_t locations = 0;
  base::Notes warnings;  ///< About the source, and what was left out at the edges.
};

/// Writes the selection as FOLDER/traces.otf2. All definitions are kept, so that ids and ranks keep their meaning.
/// A call that crosses an edge of the window is entered or left at that edge. A message or a collective that does
/// is left out.
CutReport cut(const trace::Archive& archive, const std::string& folder, bool force, const ReadOptions& options = {});

}  // namespace otfmill::jobs
