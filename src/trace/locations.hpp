#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/dictionary.hpp"
#include "trace/definitions.hpp"

namespace otfmill::trace {

/// A thread, a GPU stream or a sensor: what has one file of events.
struct Location {
  LocationId id;
  std::uint32_t index = 0;  ///< In `Locations`.
  LocationType type{};
  std::uint64_t declared_events = 0;
  LocationGroupId group;
  /// Its group or, where that is a device's context, the process that made it.
  LocationGroupId process_group;
  /// Its group or, where that has a creator of any kind, the creator. FastOTF2 names its files after this one.
  LocationGroupId creator_group;
  std::uint32_t process = 0;          ///< In `Locations::processes()`.
  std::optional<std::uint32_t> rank;  ///< Of its process, in MPI_COMM_WORLD.
  std::uint32_t host = 0;             ///< Hosts are numbered from 0, and told apart by name.
  std::uint32_t process_name = 0;     ///< A code of `process_names()`, as is `creator_name`.
  std::uint32_t creator_name = 0;
  std::uint32_t thread_name = 0;  ///< A code of `thread_names()`.
};

/// An MPI rank or, without MPI, a location group with the contexts that it made. Some producers put several ranks into
/// one group.
struct Process {
  std::vector<const Location*> locations;  ///< By id.
};

/// Whether the group lists all ranks of its paradigm, as locations or as whole processes.
inline bool lists_ranks(const definition::Group& group) {
  return group.group_type == GroupType::comm_locations || group.group_type == GroupType::comm_location_groups;
}

/// The model of the machine: all locations, ordered by process and then by id, with their processes and hosts.
class Locations {
 public:
  explicit Locations(const Definitions& definitions);
  Locations(const Locations&) = delete;
  Locations& operator=(const Locations&) = delete;
  ~Locations() = default;

  const Location& operator[](std::size_t index) const { return locations_[index]; }
  [[nodiscard]] std::size_t size() const { return locations_.size(); }
  [[nodiscard]] auto begin() const { return locations_.begin(); }
  [[nodiscard]] auto end() const { return locations_.end(); }

  [[nodiscard]] const Location* find(LocationId id) const {
    const std::uint32_t index = by_id_[id.value];
    return index == base::IdIndex<>::absent ? nullptr : &locations_[index];
  }

  /// The locations that a group lists, with null for undefined ones. A process stands for its first thread.
  [[nodiscard]] std::vector<const Location*> members_of(const definition::Group& group) const;

  [[nodiscard]] const std::shared_ptr<base::Dictionary>& process_names() const { return process_names_; }
  [[nodiscard]] const std::shared_ptr<base::Dictionary>& thread_names() const { return thread_names_; }
  [[nodiscard]] const std::string& process_name(const Location& location) const {
    return (*process_names_)[location.process_name];
  }
  [[nodiscard]] const std::string& thread_name(const Location& location) const {
    return (*thread_names_)[location.thread_name];
  }
  /// Empty if the trace does not tell.
  [[nodiscard]] const std::string& host_name(const Location& location) const { return host_names_[location.host]; }
  [[nodiscard]] std::span<const Process> processes() const { return processes_; }

  /// The name, or the id where there is none.
  [[nodiscard]] std::string process_label(const Location& location) const;
  [[nodiscard]] std::string thread_label(const Location& location) const;
  /// By rank, with processes that have none last. Within a process: threads, then GPU streams, then sensors.
  [[nodiscard]] std::vector<const Location*> in_display_order() const;

 private:
  void assign_ranks(const Definitions& definitions);

  std::vector<Location> locations_;
  std::vector<Process> processes_;
  base::IdIndex<> by_id_;
  base::Dictionary host_names_;
  std::shared_ptr<base::Dictionary> process_names_ = std::make_shared<base::Dictionary>();
  std::shared_ptr<base::Dictionary> thread_names_ = std::make_shared<base::Dictionary>();
};

}  // namespace otfmill::trace
