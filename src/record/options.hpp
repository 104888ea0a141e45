#pragma once

// The recorder's settings. It takes them from the environment, which `otfmill record` fills in from its flags.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace otfmill::record {

/// The kinds of MPI call that can be left out.
enum class Family : std::uint8_t {
  environment,
  p2p,
  request,
  collective,
  communicator,
  topology,
  datatype,
  rma,
  io,
  other
};

/// Which MPI calls are recorded: all, those outside a runtime's own scopes, or those inside them.
enum class MpiScope : std::uint8_t { all, external, internal };

constexpr std::uint32_t default_stack_rate = 250;

struct Options {
  std::string output;  ///< Nothing is recorded if this is empty.
  std::string host;
  bool force = false;
  bool paused = false;
  bool fold_polls = false;
  bool stacks = false;
  std::uint32_t stack_rate = 0;  ///< 0 unless it was given.
  bool monotonic_clock = false;
  unsigned levels = 0;
  unsigned excluded_families = 0;
  MpiScope scope = MpiScope::all;
  std::uint32_t sample = 1;
  std::uint32_t start_timeout_seconds = 0;  ///< 0 for one that suits the size of the job.

  [[nodiscard]] bool excludes(Family family) const { return (excluded_families >> static_cast<int>(family) & 1) != 0; }
};

struct Setting {
  const char* flag;
  const char* variable;
  const char* value_name;  ///< Null for a switch.
  const char* help;
};

namespace setting {
constexpr Setting output{"--output", "OTFMILL_OUTPUT", "DIR", "Where the trace goes; all ranks must see this folder"};
constexpr Setting force{"--force", "OTFMILL_FORCE", nullptr, "Replace a trace that is there"};
constexpr Setting stacks{"--stacks", "OTFMILL_STACKS", nullptr,
                         "Record the call stack of each MPI call, and sample all threads between them"};
constexpr Setting stack_rate{"--stack-rate", "OTFMILL_STACK_RATE", "HZ",
                             "Samples in a second of a thread's CPU time (default 250)"};
constexpr Setting trace{"--trace", "OTFMILL_TRACE", "LEVELS",
                        "A list of mpi, async and hops, or all (default) or none"};
constexpr Setting sample{"--sample", "OTFMILL_SAMPLE", "N", "Trace one active message in N"};
constexpr Setting mpi{"--mpi", "OTFMILL_MPI", "WHICH",
                      "The MPI calls outside a runtime's scopes (external), inside them (internal), or all (default)"};
constexpr Setting exclude{"--exclude", "OTFMILL_EXCLUDE", "FAMILIES",
                          "MPI calls to leave out: a list of environment, p2p, request, collective, communicator, "
                          "topology, datatype, rma, io and other"};
constexpr Setting fold_polls{"--fold-polls", "OTFMILL_FOLD_POLLS", nullptr, "Record a run of failed polls as one call"};
constexpr Setting paused{"--paused", "OTFMILL_PAUSED", nullptr, "Start with recording switched off"};
constexpr Setting clock{"--clock", "OTFMILL_CLOCK", "CLOCK",
                        "auto (default: the CPU's counter where the kernel trusts it) or monotonic"};
constexpr Setting host{"--host", "OTFMILL_HOST", "NAME", "What this host is called in the trace"};
constexpr Setting mpi_library{"--mpi-library", "OTFMILL_MPI_LIBRARY", "NAME",
                              "openmpi or mpich (default: the one that the program links)"};
constexpr Setting start_timeout{"--start-timeout", "OTFMILL_START_TIMEOUT", "SECONDS",
                                "End the job if not all ranks are being recorded this long after MPI_Init"};

inline constexpr std::array all = {output,  force,      stacks, stack_rate, trace, sample,      mpi,
                                   exclude, fold_polls, paused, clock,      host,  mpi_library, start_timeout};
}  // namespace setting

/// The process that `otfmill record` became. It alone says so if MPI was never started.
constexpr const char* launched_process_variable = "OTFMILL_LAUNCHED_PROCESS";

/// Empty if the variable is not set.
std::string environment_value(const char* variable);

/// The position of the setting's value among the comma-separated `choices`, or -1 if it has none. Throws `UsageError`.
int chosen(const Setting& setting, std::string_view choices);

/// Throws `UsageError`.
Options options_from_environment();

}  // namespace otfmill::record
