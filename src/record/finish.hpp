#pragma once

// Turns an unfinished recording into an archive. MPI_Finalize and `otfmill recover` both end here.

#include <cstdint>
#include <string>
#include <vector>

#include "record/unfinished.hpp"

namespace otfmill::record {

struct FinishedRecording {
  /// The innermost call that a thread was in when its process died.
  struct OpenCall {
    std::int64_t rank = 0;
    std::uint32_t thread = 0;
    std::string region;
  };

  std::int64_t ranks = 0;
  std::uint64_t events = 0;
  std::vector<std::int64_t> missing_ranks;  ///< They are in the archive, without events.
  std::vector<OpenCall> open_calls;
};

enum class MissingRanks : std::uint8_t { refuse, allow };

/// If this fails, as on a full disk, nothing is lost and it can be tried again. Throws the errors of otfmill/error.hpp.
FinishedRecording finish_recording(const RecordingPaths& paths, MissingRanks missing);

}  // namespace otfmill::record
