#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace otfmill {

struct OpenOptions {
  /// Read what is sound in a damaged archive, in place of throwing `DamageError`.
  bool salvage = false;
};

struct RankRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// A part of a trace. An empty member selects everything. Each name is taken exactly or, failing that, as a glob;
/// one that matches nothing throws `SelectionError`.
struct Selection {
  /// The time window, with both ends, in nanoseconds since the trace's global offset.
  std::optional<std::int64_t> from_ns{};
  std::optional<std::int64_t> to_ns{};
  std::vector<RankRange> ranks{};
  std::vector<std::string> processes{};
  /// Thread names, or location ids.
  std::vector<std::string> locations{};
  std::vector<std::string> metrics{};
  std::vector<std::string> regions{};
  std::vector<std::string> exclude_regions{};
  std::vector<std::string> exclude_paradigms{};
  /// In analyses and views, the regions that match one of these count as one, which has the pattern as its name.
  std::vector<std::string> merge{};
};

struct Progress {
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_total = 0;
  std::uint64_t events = 0;
};

struct ReadOptions {
  Selection selection{};
  /// 0 is one for each CPU that the process may use.
  unsigned threads = 0;
  /// Called often, on the calling thread. An exception from it stops the work and reaches the caller.
  std::function<void(const Progress&)> progress{};
  /// What grows with the number of messages stays within this, and goes on in a file in `scratch_folder`.
  std::uint64_t memory_bytes = 512'000'000;
  /// If it is empty, the folder for temporary files.
  std::string scratch_folder{};
};

}  // namespace otfmill
