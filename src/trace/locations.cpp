#include "trace/locations.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/key_index.hpp"
#include "base/text.hpp"

namespace otfmill::trace {
namespace {

/// Finds the machine that a node of the system tree is in.
class HostFinder {
 public:
  explicit HostFinder(const Definitions& definitions) : definitions_(definitions) {
    for (const auto& [node, domain] : definitions.all<definition::SystemTreeNodeDomain>()) {
      if (domain == SystemTreeDomain::shared_memory) shared_memories_.insert(node);
      if (domain > SystemTreeDomain::shared_memory) parts_of_hosts_.insert(node);
    }
  }

  /// The shared-memory node above it or, failing that, the nearest one above sockets, cores and devices.
  [[nodiscard]] std::string host_of(SystemTreeNodeId start) const {
    constexpr int most_levels = 16;  // Also ends the walk where parents form a cycle.
    constexpr std::array parts{"numa", "socket", "package", "cache", "core", "cpu", "pu", "thread"};
    std::optional<StringId> of_class_node;
    std::optional<StringId> above_parts;
    auto node = definitions_.find<definition::SystemTreeNode>(start);
    for (int level = 0; node && level < most_levels; ++level) {
      if (shared_memories_.contains(node->system_tree_node)) return definitions_.text(node->name);
      const std::string kind = base::lower_case(definitions_.text(node->class_name));
      const bool is_part = parts_of_hosts_.contains(node->system_tree_node) || kind.ends_with("device") ||
                           std::find(parts.begin(), parts.end(), kind) != parts.end();
      if (!of_class_node && kind == "node") of_class_node = node->name;
      if (!above_parts && !is_part) above_parts = node->name;
      node = definitions_.find<definition::SystemTreeNode>(node->parent);
    }
    if (!of_class_node && !above_parts) return definitions_.name(IdSpace::system_tree_node, start.value);
    return definitions_.text(of_class_node ? *of_class_node : *above_parts);
  }

 private:
  const Definitions& definitions_;
  std::set<SystemTreeNodeId> shared_memories_;
  std::set<SystemTreeNodeId> parts_of_hosts_;
};

}  // namespace

Locations::Locations(const Definitions& definitions) {
  definitions.each_current<definition::Location>([&](const definition::Location& defined) {
    const LocationGroupId own = defined.location_group;
    const auto group = definitions.find<definition::LocationGroup>(own);
    const bool created = group && definitions.find<definition::LocationGroup>(group->creating_location_group);
    const LocationGroupId creator = created ? group->creating_location_group : own;
    const bool is_process = group && group->location_group_type == LocationGroupType::process;
    locations_.push_back({.id = defined.location,
                          .type = defined.location_type,
                          .declared_events = defined.number_of_events,
                          .group = own,
                          .process_group = is_process ? own : creator,
                          .creator_group = creator,
                          .thread_name = thread_names_->code_of(definitions.text(defined.name))});
  });
  std::sort(locations_.begin(), locations_.end(), [](const Location& a, const Location& b) {
    return std::tie(a.process_group, a.id) < std::tie(b.process_group, b.id);
  });
  const HostFinder hosts(definitions);
  std::map<SystemTreeNodeId, std::uint32_t> host_by_node;
  const auto name_of = [&](LocationGroupId group) {
    return process_names_->code_of(definitions.name(IdSpace::location_group, group.value));
  };
  for (std::uint32_t index = 0; index < locations_.size(); ++index) {
    Location& location = locations_[index];
    location.index = index;
    location.process_name = name_of(location.process_group);
    location.creator_name = name_of(location.creator_group);
    const auto group = definitions.find<definition::LocationGroup>(location.process_group);
    const auto [host, is_new] = host_by_node.try_emplace(group ? group->system_tree_parent : SystemTreeNodeId{});
    if (is_new) host->second = host_names_.code_of(hosts.host_of(host->first));
    location.host = host->second;
    by_id_.set(location.id.value, index);
  }
  assign_ranks(definitions);
  base::KeyIndex numbers;
  for (Location& location : locations_) {
    location.process = numbers.number_of({location.process_group.value, location.rank.value_or(0)});
    processes_.resize(numbers.size());
    processes_[location.process].locations.push_back(&location);
  }
}

std::string Locations::process_label(const Location& location) const {
  const std::string& name = process_name(location);
  return name.empty() ? "Process " + std::to_string(location.process_group.value) : name;
}

std::string Locations::thread_label(const Location& location) const {
  const std::string& name = thread_name(location);
  return name.empty() ? "Location " + std::to_string(location.id.value) : name;
}

std::vector<const Location*> Locations::in_display_order() const {
  std::vector<const Location*> ordered;
  ordered.reserve(locations_.size());
  for (const Location& location : locations_) ordered.push_back(&location);
  const auto key = [](const Location* location) {
    return std::tuple(location->rank.value_or(UINT32_MAX), location->process, location->type, location->id);
  };
  std::sort(ordered.begin(), ordered.end(), [&](const Location* a, const Location* b) { return key(a) < key(b); });
  return ordered;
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
