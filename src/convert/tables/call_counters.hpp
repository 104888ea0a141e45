#pragma once

// The `call_counters` table.

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "scan/counters.hpp"
#include "scan/scanner.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

table::SchemaPtr call_counters_schema(const trace::Archive& archive);

struct CallCounterRow {
  std::uint64_t call;
  std::uint32_t name;
  double inclusive;
  double self;
};

void add_call_counter_rows(const trace::Location& location, std::span<const CallCounterRow> rows, table::Batch& batch);

/// Follows the counters of every location. Threads may work on different locations at once.
class CallCounters {
 public:
  explicit CallCounters(const scan::Scanner& scanner);

  /// Takes each location's pieces in order, and replaces `rows` with those of the calls that end in this one.
  void follow(const scan::Piece& piece, std::vector<CallCounterRow>& rows);

 private:
  /// The sum of a counter's increases up to a reading, and that reading's time.
  struct Total {
    scan::Increase sum;
    std::optional<std::int64_t> time;
  };

  struct OpenCall {
    scan::Increase at_enter;
    scan::Increase self;
  };

  /// One counter of one location.
  struct Series {
    Total latest;
    std::unordered_map<std::uint64_t, OpenCall> open;  ///< By the position of the Enter.
  };

  struct LocationCounters {
    std::vector<Value> readings;
    std::vector<Series> series;
  };

  void follow(const scan::Piece& piece, std::span<const scan::CounterStep> steps, std::uint32_t name, Series& series,
              std::vector<CallCounterRow>& rows) const;

  const trace::Filter& filter_;
  scan::Counters counters_;
  std::vector<LocationCounters> locations_;
};

}  // namespace otfmill::conversion
