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
  /// Its group or, where that has a creator (as a GPU context does), the creator.
  LocationGroupId process_group;
  std::uint32_t process = 0;          ///< A code of `process_names()`.
  std::uint32_t thread = 0;           ///< A code of `thread_names()`.
  std::optional<std::uint32_t> rank;  ///< Of its process, in MPI_COMM_WORLD.
  std::string host;
};

/// Whether the group lists all ranks of its paradigm, as locations or as whole processes.
inline bool lists_ranks(const definition::Group& group) {
  return group.group_type == GroupType::comm_locations || group.group_type == GroupType::comm_location_groups;
}

/// All locations, ordered by process and then by id.
class Locations {
 public:
  explicit Locations(const Definitions& definitions);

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
    return (*process_names_)[location.process];
  }
  [[nodiscard]] const std::string& thread_name(const Location& location) const {
    return (*thread_names_)[location.thread];
  }

 private:
  void assign_ranks(const Definitions& definitions);

  std::vector<Location> locations_;
  base::IdIndex<> by_id_;
  std::shared_ptr<base::Dictionary> process_names_ = std::make_shared<base::Dictionary>();
  std::shared_ptr<base::Dictionary> thread_names_ = std::make_shared<base::Dictionary>();
};

}  // namespace otfmill::trace
