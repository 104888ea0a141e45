#include "convert/tables/call_rows.hpp"

#include <algorithm>

#include "format/vectorised.hpp"

namespace otfmill::conversion {
namespace {

namespace call_column {
enum : std::uint8_t {
  location,
  event,
  process,
  thread,
  depth,
  region,
  name,
  start,
  end,
  duration,
  self,
  parent,
  end_event,
  rank
};
}

template <class Number>
void add_numbers(table::Cells& column, const table::Buffer<Number>& from, std::size_t begin, std::size_t end) {
  static_assert(sizeof(Number) == sizeof(std::uint64_t));
  column.add_all({reinterpret_cast<const std::uint64_t*>(from.data()) + begin, end - begin});
}

OTFMILL_VECTORISED void widen_depths(const std::int32_t* depths, std::size_t count, std::uint64_t* cells) {
  for (std::size_t i = 0; i < count; ++i) cells[i] = static_cast<std::uint64_t>(depths[i]);
}

OTFMILL_VECTORISED void subtract(const std::int64_t* ends, const std::int64_t* starts, std::size_t count,
                                 std::uint64_t* durations) {
  for (std::size_t i = 0; i < count; ++i) durations[i] = static_cast<std::uint64_t>(ends[i] - starts[i]);
}

}  // namespace

table::SchemaPtr calls_schema(const trace::Archive& archive) {
  using enum ColumnType;
  const trace::Locations& locations = archive.locations();
  return table::make_schema(
      "calls", "One row for each call, in the order of the Leaves in each location; calls that never end come last.",
      {table::column("location", uint64, "The location's id"),
       table::column("event", int64, "The position of the Enter"),
       table::column("process", text, "The name of the location's process").from(locations.process_names()),
       table::column("thread", text, "The location's name").from(locations.thread_names()),
       table::column("depth", int32, "1 is outermost"), table::column("region", uint32, "The region's id"),
       table::column("name", text, "The region's name").from(archive.regions().names()),
       table::column("start_ns", int64, "The time of the Enter"),
       table::column("end_ns", int64, "The time of the Leave; null if the call never ends").or_null(),
       table::column("duration_ns", int64, "`end_ns` - `start_ns`").or_null(),
       table::column("self_ns", int64, "The duration, less that of the calls directly inside").or_null(),
       table::column("parent", int64, "The caller's `event`; null if it is outermost").or_null(),
       table::column("end_event", int64, "The position of the Leave that ends it").or_null(),
       table::column("rank", int64, "The process's rank in MPI_COMM_WORLD").or_null()});
}

const scan::Calls& select_calls(const scan::Calls& calls, const trace::Choice& regions, trace::Window window,
                                scan::Calls& kept) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): they are a piece's, which outlives its use.
  if (regions.is_whole() && window.is_whole()) return calls;
  kept.resize(calls.size());
  kept.unfinished = 0;
  std::size_t rows = 0;
  const std::size_t finished = calls.finished();
  for (std::size_t row = 0; row < calls.size(); ++row) {
    if (!window.overlaps(calls.start[row], row < finished ? calls.end[row] : INT64_MAX) ||
        !regions.keeps(calls.region[row]))
      continue;
    kept.copy_row(calls, row, rows++);
    kept.unfinished += row < finished ? 0 : 1;
  }
  kept.resize(rows);
  return kept;
}

void add_call_rows(const trace::Archive& archive, const trace::Location& location, const scan::Calls& calls,
                   std::size_t begin, std::size_t end, table::Batch& batch) {
  namespace at = call_column;
  std::vector<table::Cells>& columns = batch.columns;
  const std::size_t rows = end - begin;
  columns[at::location].add_repeated(rows, location.id.value);
  columns[at::process].add_repeated(rows, location.process_name);
  columns[at::thread].add_repeated(rows, location.thread_name);
  location.rank ? columns[at::rank].add_repeated(rows, *location.rank) : columns[at::rank].add_nulls(rows);
  add_numbers(columns[at::parent], calls.parent, begin, end);
  columns[at::parent].mark_nulls(rows, 0);
  add_numbers(columns[at::event], calls.event, begin, end);
  add_numbers(columns[at::start], calls.start, begin, end);
  widen_depths(calls.depth.data() + begin, rows, columns[at::depth].cells.extend(rows));

  std::uint64_t* const ids = columns[at::region].cells.extend(rows);
  std::uint64_t* const names = columns[at::name].cells.extend(rows);
  const std::span<const trace::Region> defined = archive.regions().defined();
  const std::uint32_t* const indices = calls.region.data() + begin;
  for (std::size_t row = 0; row < rows; ++row) {
    const trace::Region& region =
        indices[row] < defined.size() ? defined[indices[row]] : archive.regions()[indices[row]];
    ids[row] = region.id.value;
    names[row] = region.name;
  }

  const std::size_t finished = std::clamp(calls.finished(), begin, end);
  add_numbers(columns[at::end], calls.end, begin, finished);
  add_numbers(columns[at::end_event], calls.end_event, begin, finished);
  add_numbers(columns[at::self], calls.self, begin, finished);
  subtract(calls.end.data() + begin, calls.start.data() + begin, finished - begin,
           columns[at::duration].cells.extend(finished - begin));
  if (finished == end) return;
  for (const auto index : {at::end, at::duration, at::self, at::end_event}) columns[index].add_nulls(end - finished);
}

}  // namespace otfmill::conversion
