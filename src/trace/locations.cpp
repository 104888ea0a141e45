#include "trace/locations.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/text.hpp"

namespace otfmill::trace {
namespace {

LocationGroupId process_of(const Definitions& definitions, LocationGroupId id) {
  const auto group = definitions.find<definition::LocationGroup>(id);
  const bool created = group && definitions.find<definition::LocationGroup>(group->creating_location_group);
  return created ? group->creating_location_group : id;
}

/// The nearest system tree node above the process that is a whole machine, or else the one right above it.
std::string host_of(const Definitions& definitions, LocationGroupId process) {
  constexpr int most_levels = 16;  // Also ends the walk where parents form a cycle.
  const auto group = definitions.find<definition::LocationGroup>(process);
  if (!group) return "";
  auto node = definitions.find<definition::SystemTreeNode>(group->system_tree_parent);
  for (int level = 0; node && level < most_levels; ++level) {
    if (base::lower_case(definitions.text(node->class_name)) == "node") return definitions.text(node->name);
    node = definitions.find<definition::SystemTreeNode>(node->parent);
  }
  return definitions.name(IdSpace::system_tree_node, group->system_tree_parent.value);
}

}  // namespace

Locations::Locations(const Definitions& definitions) {
  definitions.each_current<definition::Location>([&](const definition::Location& defined) {
    locations_.push_back({.id = defined.location,
                          .type = defined.location_type,
                          .declared_events = defined.number_of_events,
                          .group = defined.location_group,
                          .process_group = process_of(definitions, defined.location_group),
                          .thread = thread_names_->code_of(definitions.text(defined.name))});
  });
  std::sort(locations_.begin(), locations_.end(), [](const Location& a, const Location& b) {
    return std::tie(a.process_group, a.id) < std::tie(b.process_group, b.id);
  });
  for (std::uint32_t index = 0; index < locations_.size(); ++index) {
    Location& location = locations_[index];
    location.index = index;
    location.process = process_names_->code_of(definitions.name(IdSpace::location_group, location.process_group.value));
    location.host = base::valid_utf8(host_of(definitions, location.process_group));
    by_id_.set(location.id.value, index);
  }
  assign_ranks(definitions);
}

std::vector<const Location*> Locations::members_of(const definition::Group& group) const {
  std::vector<const Location*> members;
  if (group.group_type != GroupType::comm_location_groups) {
    for (const std::uint64_t id : group.members) members.push_back(find({id}));
    return members;
  }
  std::unordered_map<std::uint64_t, const Location*> first_threads;
  for (const Location& location : locations_) {
    if (location.type == LocationType::cpu_thread) first_threads.try_emplace(location.group.value, &location);
  }
  for (const std::uint64_t id : group.members) members.push_back(first_threads[id]);
  return members;
}

void Locations::assign_ranks(const Definitions& definitions) {
  std::vector<const Location*> world;
  definitions.each_current<definition::Group>([&](const definition::Group& group) {
    const bool has_ranks = group.paradigm == Paradigm::mpi || (group.paradigm == Paradigm::shmem && world.empty());
    if (lists_ranks(group) && has_ranks) world = members_of(group);
  });
  base::IdIndex<> rank_by_process;
  for (std::uint32_t rank = 0; rank < world.size(); ++rank) {
    const Location* member = world[rank];
    if (member == nullptr) continue;
    // Some producers put several ranks into one group.
    locations_[member->index].rank = rank;
    if (!rank_by_process.contains(member->process_group.value)) rank_by_process.set(member->process_group.value, rank);
  }
  for (Location& location : locations_) {
    const std::uint32_t rank = rank_by_process[location.process_group.value];
    if (!location.rank && rank != base::IdIndex<>::absent) location.rank = rank;
  }
}

}  // namespace otfmill::trace
