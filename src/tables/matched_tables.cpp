#include "tables/matched_tables.hpp"

#include <array>

#include "tables/message_tables.hpp"

namespace otfmill::tables {
namespace {

MatchedRows read_messages(const trace::Archive& archive, const ReadOptions& options) {
  const trace::Filter filter(archive, options.selection);
  const MpiTraffic traffic = read_mpi_traffic(archive, options);
  return {messages_table(archive, filter, traffic), traffic.report, describe_oddities(archive, traffic)};
}

template <auto Table>
MatchedRows read_active(const trace::Archive& archive, const ReadOptions& options) {
  const trace::Filter filter(archive, options.selection);
  const ActiveTraffic traffic = read_active_traffic(archive, options);
  return {Table(archive, filter, traffic), traffic.report, describe_oddities(traffic)};
}

}  // namespace

std::span<const MatchedTable> matched_tables() {
  static constexpr std::array<MatchedTable, 5> all = {{
      {"messages", messages_schema, read_messages},
      {"active_messages", active_messages_schema, read_active<active_messages_table>},
      {"hops", hops_schema, read_active<hops_table>},
      {"flushes", flushes_schema, read_active<flushes_table>},
      {"barriers", barriers_schema, read_active<barriers_table>},
  }};
  return all;
}

}  // namespace otfmill::tables
