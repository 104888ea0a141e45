#pragma once

// Turns the unfinished recording of a run that died into an archive.

#include <cstdint>
#include <string>
#include <vector>

#include "record/symbols.hpp"
#include "record/unfinished.hpp"
#include "record/whole_events.hpp"

namespace otfmill::record {

struct RecoveredRecording {
  /// Where a thread was when its process died.
  struct Position {
    std::int64_t rank = 0;
    std::uint32_t thread = 0;
    LastContext::Event last_event{};
    std::vector<CodePlace> stack;  ///< Innermost first. Without --stacks it has only the open call.
  };

  std::int64_t ranks = 0;
  std::uint64_t events = 0;
  std::vector<Position> positions;
  std::vector<std::string> warnings;  ///< What is lost or uncertain.
};

/// If this fails, as on a full disk, nothing is lost and it can be tried again. Throws the errors of otfmill/error.hpp.
RecoveredRecording recover(const RecordingPaths& paths);

}  // namespace otfmill::record
