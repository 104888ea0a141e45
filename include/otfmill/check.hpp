#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "otfmill/ids.hpp"
#include "otfmill/options.hpp"

namespace otfmill {

class Trace;

struct CheckResult {
  struct Damage {
    std::string file;
    /// Such as "run/traces/3.evt: truncated at byte 1048576".
    std::string message;
    /// What salvaging leaves out because of it.
    std::string lost;
  };

  struct Anomaly {
    /// Such as "lost_leave"; docs/damage.md lists them.
    std::string kind;
    /// Undefined for what concerns the whole archive.
    LocationId location;
    std::uint64_t count = 0;
    std::optional<std::int64_t> first_ns;
  };

  std::uint64_t events = 0;
  std::vector<Damage> damage;
  std::vector<Anomaly> anomalies;
};

/// Decodes all that is selected, as `otfmill check` does. It lists damage, and does not throw at it.
CheckResult check(const Trace& trace, const ReadOptions& read = {});

}  // namespace otfmill
