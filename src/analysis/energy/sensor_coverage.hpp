#pragma once

// Which threads' calls a sensor measures.

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/energy/sensor_readings.hpp"

namespace otfmill::analysis {

using Threads = std::vector<const trace::Location*>;

/// The part of the system that a sensor belongs to.
struct SensorScope {
  enum class Kind : std::uint8_t { location, location_group, system_tree_node, group, host };
  Kind kind;
  std::uint64_t id;

  auto operator<=>(const SensorScope&) const = default;
};

class SensorCoverage {
 public:
  /// `types` is by member.
  SensorCoverage(const trace::Archive& archive, std::span<const Series> all,
                 std::span<const std::optional<SensorType>> types);

  [[nodiscard]] SensorScope scope_of(const Series& series, const SensorType& type) const;
  [[nodiscard]] std::uint32_t host_of(SensorScope scope, const Series& series) const;
  /// The sensor's number, such that two sensors of one device have the same.
  [[nodiscard]] std::optional<std::uint32_t> device_of(std::uint32_t host, const SensorType& type) const;
  /// Whether the host's GPUs are packages of two devices with one sensor, as the MI250X is.
  [[nodiscard]] bool has_paired_gpus(std::uint32_t host) const { return paired_hosts_.contains(host); }

  [[nodiscard]] Threads covered(SensorScope scope, std::uint32_t host, const SensorType& type) const;

  /// The threads that patterns name, by location: 2 if by their own name or id, 1 if by their process's.
  /// Throws `SelectionError` if one names nothing.
  [[nodiscard]] std::vector<std::uint8_t> mark(const std::vector<std::string>& patterns) const;
  /// Those of the marked threads that are on this host.
  [[nodiscard]] Threads covered(const std::vector<std::uint8_t>& marks, std::uint32_t host, Part part) const;

 private:
  void add_thread(const trace::Location& thread);
  void find_paired_hosts(std::span<const Series> all, std::span<const std::optional<SensorType>> types);
  [[nodiscard]] const Threads& threads_in(SensorScope scope) const;
  [[nodiscard]] std::optional<std::uint32_t> device_of(const trace::Location& stream) const;

  const trace::Archive& archive_;

  Threads all_threads_;
  std::map<SensorScope, Threads> threads_;
  std::set<std::uint32_t> paired_hosts_;
};

}  // namespace otfmill::analysis
