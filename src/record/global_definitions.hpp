#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "otfmill/record_kinds.hpp"
#include "record/journal.hpp"

namespace otfmill::record {

/// Unifies the processes' journals into the archive's definitions.
class GlobalDefinitions {
 public:
  explicit GlobalDefinitions(std::int64_t ranks);

  /// Call this for each rank in turn. It returns the tables that take the process's ids to the archive's.
  std::vector<definition::MappingTable> add_process(std::int64_t rank, const Journal& journal);
  void add_thread(std::int64_t rank, std::uint32_t thread, std::uint64_t events);

  /// Returns the number of records.
  std::uint64_t write(const std::string& path, std::uint64_t chunk_bytes, const definition::ClockProperties& clock);

 private:
  /// What the members of a communicator know of it without asking each other: its parent, its groups and its tag.
  using CommOrigin = std::tuple<CommId, GroupId, GroupId, std::int64_t>;
  struct Comm {
    CommOrigin origin;
    std::string name;
  };

  StringId string(std::string_view text);
  SystemTreeNodeId host(const std::string& name);
  RegionId region(const Journal::Region& local);
  MetricId counter(const Journal::Counter& local);
  GroupId group(const RankRuns& runs);
  GroupId add_group(GroupType type, std::vector<std::uint64_t> members);
  std::vector<CommId> add_comms(const Journal& journal);
  detail::Record comm_definition(CommId id);

  std::unordered_map<std::string, StringId> string_ids_;
  std::map<std::string, SystemTreeNodeId> host_ids_;
  std::map<Journal::Region, RegionId> region_ids_;
  std::map<Journal::Counter, MetricId> counter_ids_;
  std::map<RankRuns, GroupId> group_ids_;
  /// Communicators of one origin are made in the same order by all their members.
  std::map<CommOrigin, std::vector<CommId>> comm_ids_;
  std::vector<Comm> comms_;

  /// Each kind refers only to those before it.
  std::vector<detail::Record> strings_;
  std::vector<detail::Record> fixed_;
  std::vector<detail::Record> hosts_;
  std::vector<detail::Record> processes_;
  std::vector<detail::Record> threads_;
  std::vector<detail::Record> regions_;
  std::vector<detail::Record> groups_;
  std::vector<detail::Record> counters_;
};

}  // namespace otfmill::record
