#pragma once

// What is odd about a trace (anomalies), and what is broken (damage).

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/chunk.hpp"
#include "otfmill/ids.hpp"

namespace otfmill::trace {

enum class Anomaly : std::uint8_t {
  mismatched_leave,
  stray_leave,
  unfinished_call,
  time_backwards,
  undefined_id,
  duplicate_id,
  wrong_event_count,
  wrong_definition_count,
  unknown_record,
  no_local_definitions,
  no_clock,
  misplaced_clock_offset,
};

struct AnomalyKind {
  std::string_view name;
  std::string_view meaning;
};

/// In the order of `Anomaly`.
std::span<const AnomalyKind> anomaly_kinds();
std::string_view name_of(Anomaly anomaly);

struct AnomalyCount {
  std::uint64_t count = 0;
  std::optional<std::int64_t> first_ns;
};

struct Damage {
  std::string path;
  format::Fault fault;
  /// What salvaging leaves out because of it.
  std::string loss;

  [[nodiscard]] std::string_view kind() const;
  /// Such as "run/traces/3.evt: truncated at byte 1048576".
  [[nodiscard]] std::string message() const;
};

Damage missing_file(std::string path, std::string loss);

struct Findings {
  /// The location is undefined for what concerns the whole archive.
  std::map<std::pair<Anomaly, LocationId>, AnomalyCount> anomalies;
  /// By path and offset.
  std::vector<Damage> damage;

  void add(Anomaly anomaly, LocationId location = {}, std::optional<std::int64_t> time_ns = {},
           std::uint64_t count = 1);
  void merge(const Findings& other);
  [[nodiscard]] std::uint64_t count(Anomaly anomaly) const;

  /// One line that counts the anomalies by kind; empty if there are none.
  [[nodiscard]] std::string anomaly_summary() const;
  /// What every command tells its user: a line for each loss to damage, then that summary.
  [[nodiscard]] std::vector<std::string> warnings() const;
};

/// Throws a `DamageError` that names the files and suggests salvaging.
[[noreturn]] void refuse(std::span<const Damage> damage);

/// Keeps the damage in `findings` if salvaging, and refuses it if not.
void report_damage(Damage damage, bool salvage, Findings& findings);

}  // namespace otfmill::trace
