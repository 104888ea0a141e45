#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "otfmill/record_kinds.hpp"
#include "record/journal.hpp"
#include "record/shared_objects.hpp"
#include "record/symbols.hpp"

namespace otfmill::record {

/// Unifies the processes' journals into the archive's definitions.
class GlobalDefinitions {
 public:
  explicit GlobalDefinitions(std::int64_t ranks);

  /// Call this for each rank in turn. It returns the tables that take the process's ids to the archive's.
  std::vector<definition::MappingTable> add_process(std::int64_t rank, const Journal& journal);
  void add_thread(std::int64_t rank, std::uint32_t thread, std::uint64_t events);

  Symbols& symbols() { return symbols_; }

  /// Returns the number of records.
  std::uint64_t write(const std::string& path, std::uint64_t chunk_bytes, const definition::ClockProperties& clock);

 private:
  struct CommOrigin {
    CommId parent;
    GroupId first_group;
    GroupId second_group;
    std::int64_t tag = -1;
    CommFlags flags{};
    std::string label;
    auto operator<=>(const CommOrigin&) const = default;
  };
  struct CodeIds {
    RegionId region;
    SourceCodeLocationId line;
  };
  /// A parent, a region and a line.
  using ContextKey = std::array<std::uint32_t, 3>;
  struct ContextHash {
    std::size_t operator()(const ContextKey& key) const noexcept {
      return (std::size_t{key[0]} << 32 | key[1]) * 0x9e3779b97f4a7c15U + key[2];
    }
  };

  StringId string(std::string_view text);
  SystemTreeNodeId host(const std::string& name);
  RegionId region(const Journal::Region& local);
  MetricId counter(const Journal::Counter& local);
  GroupId group(const RankRuns& runs);
  GroupId add_group(GroupType type, std::vector<std::uint64_t> members);
  std::vector<CommId> add_comms(const Journal& journal);
  IoFileId file(const std::string& path);
  void add_mpi_objects(const Journal& journal, std::vector<definition::MappingTable>& tables);
  /// These wait for the end, since any member may name an object.
  std::vector<detail::Record> mpi_object_definitions();
  CodeIds code_ids(const CodePlace& place);
  std::vector<CallingContextId> add_contexts(const Journal& journal);
  InterruptGeneratorId timer(std::int64_t period_ns);

  std::unordered_map<std::string, StringId> string_ids_;
  std::map<std::string, SystemTreeNodeId> host_ids_;
  std::map<Journal::Region, RegionId> region_ids_;
  std::map<Journal::Counter, MetricId> counter_ids_;
  std::map<RankRuns, GroupId> group_ids_;
  std::map<std::string, IoFileId> file_ids_;
  SharedObjects<CommId, CommOrigin> comms_;
  SharedObjects<RmaWinId, CommId> windows_;
  SharedObjects<IoHandleId, std::pair<CommId, IoFileId>> file_handles_;
  Symbols symbols_;
  std::map<Journal::Module, std::unordered_map<std::int64_t, CodeIds>> code_ids_;  ///< By address.
  std::map<std::pair<std::string, SourceLine>, RegionId> function_ids_;
  std::map<SourceLine, SourceCodeLocationId> line_ids_;
  std::unordered_map<ContextKey, CallingContextId, ContextHash> context_ids_;
  std::vector<ContextKey> contexts_;  ///< There may be millions, so they are not kept as records.
  std::map<std::int64_t, InterruptGeneratorId> timer_ids_;

  /// Each kind refers only to those before it.
  std::vector<detail::Record> strings_;
  std::vector<detail::Record> fixed_;
  std::vector<detail::Record> hosts_;
  std::vector<detail::Record> processes_;
  std::vector<detail::Record> threads_;
  std::vector<detail::Record> regions_;
  std::vector<detail::Record> groups_;
  std::vector<detail::Record> counters_;
  std::vector<detail::Record> files_;
  std::vector<detail::Record> lines_and_timers_;
};

}  // namespace otfmill::record
