#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trace/definitions.hpp"
#include "trace/locations.hpp"

namespace otfmill::trace {

/// Translates the ranks that events hold to locations.
class Communicators {
 public:
  Communicators(const Definitions& definitions, const Locations& locations);

  /// Whom `own` means by `rank`: in an inter-communicator, a member of the other group. Null if there is no such one.
  [[nodiscard]] const Location* peer(CommId communicator, const Location& own, std::uint32_t rank) const;
  [[nodiscard]] const Location* peer(RmaWinId window, const Location& own, std::uint32_t rank) const;

  [[nodiscard]] CommId communicator_of(RmaWinId window) const { return {communicator_id_by_window_[window.value]}; }
  /// The indices of a group's locations, with `UINT32_MAX` for those that are not defined.
  [[nodiscard]] std::span<const std::uint32_t> members(GroupId group) const {
    const std::uint32_t index = group_by_id_[group.value];
    return index == base::IdIndex<>::absent ? std::span<const std::uint32_t>() : groups_[index].members;
  }

  /// How many take part in a collective: both groups of an inter-communicator, 1 for "self", 0 if it is unknown.
  [[nodiscard]] std::size_t participants(CommId communicator) const;
  [[nodiscard]] bool is_inter(CommId communicator) const;
  /// Whether `own` is in the first of an inter-communicator's two groups.
  [[nodiscard]] bool in_first_group(CommId communicator, const Location& own) const;

 private:
  static constexpr std::uint32_t no_member = UINT32_MAX;

  struct Group {
    bool self = false;
    std::size_t size = 0;
    const Group* ranks_of = nullptr;       ///< Set if events give ranks of this other group.
    std::vector<std::uint32_t> members;    ///< By rank: the index of its location, or `no_member`.
    std::vector<std::uint32_t> processes;  ///< Sorted; kept only for the groups of inter-communicators.
  };
  struct Communicator {
    Group* first = nullptr;
    Group* second = nullptr;
  };

  void add_groups(const Definitions& definitions);
  [[nodiscard]] Group* find_group(GroupId id);
  [[nodiscard]] Communicator find(CommId id) const;

  const Locations& locations_;
  std::vector<Group> groups_;
  base::IdIndex<> group_by_id_;
  std::vector<Communicator> communicators_;
  base::IdIndex<> communicator_by_id_;
  base::IdIndex<> communicator_id_by_window_;
};

}  // namespace otfmill::trace
