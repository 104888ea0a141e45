#include "convert/tables/matched_tables.hpp"

#include <array>

#include "convert/tables/message_tables.hpp"

namespace otfmill::conversion {
namespace {

MatchedRows read_messages(const trace::Archive& archive, const ReadOptions& options) {
  const trace::Filter filter(archive, options.selection);
  const match::MpiTraffic traffic = match::read_mpi_traffic(archive, options);
  return {messages_table(archive, filter, traffic), traffic.report, match::describe_oddities(archive, traffic)};
}

template <auto Table>
MatchedRows read_active(const trace::Archive& archive, const ReadOptions& options) {
  const trace::Filter filter(archive, options.selection);
  const match::ActiveTraffic traffic = match::read_active_traffic(archive, options);
  return {Table(archive, filter, traffic), traffic.report, match::describe_oddities(traffic)};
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

}  // namespace otfmill::conversion
