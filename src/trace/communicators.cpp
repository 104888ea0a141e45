#include "trace/communicators.hpp"

#include <algorithm>
#include <map>

#include "format/mpi_encoding.hpp"

namespace otfmill::trace {

Communicators::Communicators(const Definitions& definitions, const Locations& locations) : locations_(locations) {
  add_groups(definitions);
  const auto add = [&](CommId id, Communicator communicator) {
    communicator_by_id_.set(id.value, static_cast<std::uint32_t>(communicators_.size()));
    communicators_.push_back(communicator);
  };
  for (const auto& comm : definitions.all<definition::Comm>()) add(comm.communicator, {find_group(comm.group_id)});
  for (const auto& comm : definitions.all<definition::InterComm>()) {
    const Communicator both{find_group(comm.group_a), find_group(comm.group_b)};
    if (both.first == nullptr || both.second == nullptr) continue;
    add(comm.communicator, both);
    for (Group* group : {both.first, both.second}) {
      if (!group->processes.empty()) continue;
      for (const std::uint32_t member : group->members) {
        if (member != no_member) group->processes.push_back(locations[member].process);
      }
      std::sort(group->processes.begin(), group->processes.end());
    }
  }
  for (const auto& window : definitions.all<definition::RmaWin>()) {
    communicator_id_by_window_.set(window.win.value, window.communicator.value);
  }
}

// A paradigm lists its locations once; the groups of its communicators hold places in that list.
void Communicators::add_groups(const Definitions& definitions) {
  struct CommGroup {
    std::uint32_t index;
    Paradigm paradigm;
    bool global_members;
  };
  std::vector<CommGroup> comm_groups;
  std::map<Paradigm, std::uint32_t> worlds;
  definitions.each_current<definition::Group>([&](const definition::Group& defined) {
    const auto index = static_cast<std::uint32_t>(groups_.size());
    const GroupType type = defined.group_type;
    const bool self = type == GroupType::comm_self;
    group_by_id_.set(defined.group_id.value, index);
    groups_.push_back({.self = self, .size = self ? 1 : defined.members.size()});
    if (type != GroupType::comm_group && !lists_ranks(defined) && type != GroupType::locations) return;
    std::vector<std::uint32_t>& members = groups_.back().members;
    members.reserve(defined.members.size());
    if (type == GroupType::comm_group) {
      for (const std::uint64_t place : defined.members) members.push_back(std::min<std::uint64_t>(place, no_member));
      const auto global = detail::to_bits(defined.group_flags) & detail::to_bits(GroupFlags::global_members);
      return comm_groups.push_back({index, defined.paradigm, global != 0});
    }
    for (const Location* location : locations_.members_of(defined))
      members.push_back(location != nullptr ? location->index : no_member);
    if (lists_ranks(defined)) worlds[defined.paradigm] = index;
  });
  const Group no_world;
  for (const auto& [index, paradigm, global_members] : comm_groups) {
    const Group& world = worlds.contains(paradigm) ? groups_[worlds[paradigm]] : no_world;
    for (std::uint32_t& member : groups_[index].members)
      member = member < world.members.size() ? world.members[member] : no_member;
    if (global_members && &world != &no_world) groups_[index].ranks_of = &world;
  }
}

Communicators::Group* Communicators::find_group(GroupId id) {
  const std::uint32_t index = group_by_id_[id.value];
  return index == base::IdIndex<>::absent ? nullptr : &groups_[index];
}

Communicators::Communicator Communicators::find(CommId id) const {
  const std::uint32_t index = communicator_by_id_[id.value];
  return index == base::IdIndex<>::absent ? Communicator{} : communicators_[index];
}

const Location* Communicators::peer(CommId communicator, const Location& own, std::uint32_t rank) const {
  const auto [first, second] = find(communicator);
  if (first == nullptr) return nullptr;
  if (rank == format::mpi::root_is_self) return &own;
  const Group* group = second != nullptr && in_first_group(communicator, own) ? second : first;
  if (group->self) return rank == 0 && second == nullptr ? &own : nullptr;
  const auto& members = (group->ranks_of != nullptr ? group->ranks_of : group)->members;
  return rank < members.size() && members[rank] != no_member ? &locations_[members[rank]] : nullptr;
}

const Location* Communicators::peer(RmaWinId window, const Location& own, std::uint32_t rank) const {
  return peer(communicator_of(window), own, rank);
}

std::size_t Communicators::participants(CommId communicator) const {
  const auto [first, second] = find(communicator);
  return (first != nullptr ? first->size : 0) + (second != nullptr ? second->size : 0);
}

bool Communicators::is_inter(CommId communicator) const { return find(communicator).second != nullptr; }

bool Communicators::in_first_group(CommId communicator, const Location& own) const {
  const auto [first, second] = find(communicator);
  if (second == nullptr) return true;
  const auto has_own = [&](const Group& group) {
    return std::binary_search(group.processes.begin(), group.processes.end(), own.process);
  };
  return first->self ? !has_own(*second) : has_own(*first);
}

}  // namespace otfmill::trace
