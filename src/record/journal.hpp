#pragma once

// A process's journal: all that its events refer to, as lines of text, each written before the first event that
// needs it. The things of each kind are numbered from 0 in order of appearance.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "otfmill/enumerations.hpp"
#include "otfmill/ids.hpp"

namespace otfmill::record {

/// One line: the kind, the numbers after spaces, and the text after a tab.
struct JournalEntry {
  enum class Kind : std::uint8_t {
    version,      ///< Of the format.
    host,         ///< Its name.
    clock,        ///< Ticks, and the monotonic and the real time in nanoseconds, all of one moment.
    rank,         ///< The rank, the number of ranks, and the first rank that shares its clock.
    offset,       ///< Ticks, and what to add to them to get rank 0's.
    thread,       ///< Its files exist.
    string,       ///< Its text.
    region,       ///< Paradigm and role; its name.
    counter,      ///< The string that is its unit; its name.
    group,        ///< Its `RankRuns`.
    comm,         ///< Parent, group, remote group and tag, each -1 if there is none, and `CommFlags`; its label.
    comm_name,    ///< The communicator; its name.
    end,          ///< The process reached MPI_Finalize.
    process,      ///< Its `ProcessIdentity`.
    peers,        ///< The `RankRuns` of a group that events refer to.
    window,       ///< Its communicator.
    window_name,  ///< The window; its name.
    file,         ///< Its path.
    file_handle,  ///< The file and the communicator.
    module,       ///< Its build id, a space and its path.
    frame,        ///< A calling context: its parent, module, address and function.
    call,         ///< A calling context: its parent and region.
    sampling,     ///< The period in nanoseconds.
  };
  Kind kind{};
  std::vector<std::int64_t> numbers;
  std::string text;

  [[nodiscard]] std::string line() const;
};

/// Ranks of MPI_COMM_WORLD as triples of first, count and stride, so that journals do not grow with the job.
using RankRuns = std::vector<std::int64_t>;
RankRuns to_runs(const std::vector<int>& ranks);
std::vector<std::uint64_t> from_runs(const RankRuns& runs);

struct ClockReading {
  std::int64_t ticks = 0;
  std::int64_t monotonic_ns = 0;
  std::int64_t realtime_ns = 0;
};

struct MeasuredOffset {
  std::int64_t ticks = 0;
  std::int64_t offset = 0;
};

/// Tells a process from any other, also from a later one with its id.
struct ProcessIdentity {
  std::int64_t id = 0;
  std::int64_t start_time = 0;
  std::string id_space;  ///< The booted kernel and the namespace in which the id counts.
};

/// What a journal says. All its references are in range.
struct Journal {
  struct Region {
    std::string name;
    Paradigm paradigm{};
    RegionRole role{};
    auto operator<=>(const Region&) const = default;
  };
  struct Counter {
    std::string name;
    std::string unit;
    auto operator<=>(const Counter&) const = default;
  };
  struct Comm {
    std::int64_t parent = -1;
    std::int64_t group = -1;
    std::int64_t remote_group = -1;
    std::int64_t tag = -1;
    CommFlags flags{};
    std::string label;  ///< Like the tag, it tells apart communicators of the same members.
    std::string name;
  };
  struct Window {
    std::int64_t comm = 0;
    std::string name;
  };
  struct FileHandle {
    std::int64_t file = 0;
    std::int64_t comm = 0;
  };

  /// The program or one of its libraries.
  struct Module {
    std::string path;
    std::string build_id;
    auto operator<=>(const Module&) const = default;
  };
  /// A measured region, a frame of a module or, with neither, unknown code.
  struct Context {
    std::int64_t parent = -1;
    std::int64_t region = -1;
    std::int64_t module = -1;
    std::int64_t address = 0;  ///< As in the module's file.
    std::int64_t function = 0;
    auto operator<=>(const Context&) const = default;
  };

  /// Whether it says enough to place its process in an archive.
  [[nodiscard]] bool usable() const { return ranks != 0 && !clock.empty(); }
  [[nodiscard]] bool defines(IdSpace space, std::uint64_t id) const;

  std::int64_t version = 0;
  std::uint64_t whole_bytes = 0;
  std::string damage;  ///< Why only `whole_bytes` of it were used, unless its last line was just cut short.
  ProcessIdentity process;
  std::int64_t rank = 0;
  std::int64_t ranks = 0;
  std::int64_t clock_leader = 0;
  std::string host;
  std::uint32_t threads = 0;
  bool ended = false;
  std::vector<ClockReading> clock;  ///< At least one, taken when the process began.
  std::vector<MeasuredOffset> offsets;
  std::vector<std::string> strings;
  std::vector<Region> regions;
  std::vector<Counter> counters;
  std::vector<RankRuns> groups;
  std::vector<Comm> comms;
  std::vector<RankRuns> peers;
  std::vector<Window> windows;
  std::vector<std::string> files;
  std::vector<FileHandle> file_handles;
  std::vector<Module> modules;
  std::vector<Context> contexts;
  std::vector<std::int64_t> sampling_periods;
};

/// Uses the lines up to the first that is corrupt or cut short. Throws `UnsupportedError`, naming `path`.
Journal parse_journal(std::string_view text, const std::string& path);

}  // namespace otfmill::record
