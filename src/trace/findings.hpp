#pragma once

// What is odd about a trace (anomalies), and what is broken (damage).

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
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
  lost_leave,
  overlapping_call,
  leave_before_enter,
  wild_time,
  some_local_definitions,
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

  static auto fields(auto& it) { return std::tie(it.path, it.fault.kind, it.fault.offset, it.fault.cause, it.loss); }
};

Damage missing_file(std::string path, std::string loss);

struct Findings {
  /// The location is undefined for what concerns the whole archive.
  std::map<std::pair<Anomaly, LocationId>, AnomalyCount> anomalies;
  /// By path and offset.
  std::vector<Damage> damage;
  /// For each location that has lost events to damage: how many of its events were read.
  std::map<LocationId, std::uint64_t> survivors;
  /// For those of them that have any events: the time of the last one before the first damage. In a cut, also
  /// for those that were damaged in its source.
  std::map<LocationId, std::int64_t> sound_until;

  void add(Anomaly anomaly, LocationId location = {}, std::optional<std::int64_t> time_ns = {},
           std::uint64_t count = 1);
  /// Adds what was found in other events.
  void merge(const Findings& other);
  /// Adds what another reading of the same events has found, and counts nothing twice.
  void unite(const Findings& other);

  [[nodiscard]] std::uint64_t count(Anomaly anomaly) const;

  static auto fields(auto& it) { return std::tie(it.anomalies, it.damage, it.survivors, it.sound_until); }
};

/// Throws a `DamageError` that names the files and suggests salvaging.
[[noreturn]] void refuse(std::span<const Damage> damage);

/// Keeps the damage in `findings` if salvaging, and refuses it if not.
void report_damage(Damage damage, bool salvage, Findings& findings);

}  // namespace otfmill::trace
