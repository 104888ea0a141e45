#include "convert/fastotf2/builder.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "base/memo.hpp"
#include "convert/fastotf2/names.hpp"
#include "convert/tables/call_rows.hpp"
#include "convert/tables/metric_rows.hpp"
#include "format/vectorised.hpp"

namespace otfmill::conversion {
namespace {

table::SchemaPtr plain_schema(const char* name, FastOtf2Tables::Columns kind, std::vector<table::ColumnSchema> columns,
                              const std::vector<const char*>& csv_names) {
  for (std::size_t index = 0; kind == FastOtf2Tables::Columns::csv && index < columns.size(); ++index) {
    columns[index].name = csv_names[index];
    columns[index].csv = {.always_quoted = columns[index].name == "Name",
                          .fifteen_decimals = true,
                          .same_cell = columns[index].name.empty()};
  }
  return table::make_schema({.name = name, .columns = std::move(columns), .plain = true});
}

table::SchemaPtr callgraph_schema(const trace::Archive& archive, FastOtf2Tables::Columns kind) {
  using enum ColumnType;
  return plain_schema(
      "callgraph", kind,
      {table::column("thread", text).from(archive.locations().thread_names()),
       table::column("group", text).from(archive.locations().process_names()), table::column("depth", int64),
       table::column("name", text).from(archive.regions().names()), table::column("start_time", float64),
       table::column("end_time", float64), table::column("duration", float64)},
      {"Thread", "Group", "Depth", "Name", "Start Time", "End Time", "Duration"});
}

table::SchemaPtr samples_schema(const trace::Archive& archive, FastOtf2Tables::Columns kind) {
  using enum ColumnType;
  std::vector columns = {table::column("group", text).from(archive.locations().process_names()),
                         table::column("metric_name", text).from(archive.members().names()),
                         table::column("time", float64), table::column("value_int", int64),
                         table::column("value_real", float64)};
  if (kind == FastOtf2Tables::Columns::csv) columns.push_back(table::column("value_unsigned", uint64));
  return plain_schema("metrics", kind, std::move(columns), {"Group", "Metric Name", "Time", "Value", "", ""});
}

inline double to_double(std::int64_t number) {
  return format::rounded_to_double(static_cast<std::uint64_t>(number), true);
}

OTFMILL_VECTORISED void convert_to_seconds(const std::int64_t* __restrict start_ticks,
                                           const std::int64_t* __restrict end_ticks, std::size_t count,
                                           double ticks_per_second, std::uint64_t* __restrict starts,
                                           std::uint64_t* __restrict ends, std::uint64_t* __restrict durations) {
  for (std::size_t i = 0; i < count; ++i) {
    const double start = to_double(start_ticks[i]) / ticks_per_second;
    const double end = to_double(end_ticks[i]) / ticks_per_second;
    starts[i] = std::bit_cast<std::uint64_t>(start);
    ends[i] = std::bit_cast<std::uint64_t>(end);
    durations[i] = std::bit_cast<std::uint64_t>(end - start);
  }
}

/// Marks the calls that never end by their `end`, so that they can stand anywhere among the others.
constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

void append_calls(const scan::Calls& from, scan::Calls& to) {
  const std::size_t first = to.size();
  to.resize(first + from.size());
  for (std::size_t row = 0; row < from.size(); ++row) {
    // FastOTF2 lists the open calls outermost first.
    to.copy_row(from, row < from.finished() ? row : from.finished() + from.size() - 1 - row, first + row);
    if (row >= from.finished()) to.end[first + row] = never;
  }
  to.unfinished += from.unfinished;
}

scan::Calls sorted_calls(const scan::Calls& calls) {
  std::vector<std::size_t> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::size_t row) { return std::tuple(calls.start[row], calls.end[row], calls.depth[row], row); };
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
  scan::Calls sorted;
  sorted.resize(calls.size());
  sorted.unfinished = calls.unfinished;
  for (std::size_t row = 0; row < order.size(); ++row) sorted.copy_row(calls, order[row], row);
  return sorted;
}

/// Of two samples. The first may have no type: then there was none.
bool same_number(Value a, Value b) {
  if (b.type != ValueType::float64)
    return (a.bits == b.bits) & (a.type != ValueType::float64) & (a.type != ValueType::none);
  return (std::bit_cast<double>(a.bits) == std::bit_cast<double>(b.bits)) & (a.type == ValueType::float64);
}

OTFMILL_VECTORISED void divide_ticks(std::span<std::uint64_t> cells, double ticks_per_second) {
  for (std::uint64_t& cell : cells)
    cell = std::bit_cast<std::uint64_t>(format::rounded_to_double(cell, true) / ticks_per_second);
}

}  // namespace

FastOtf2Tables::FastOtf2Tables(const scan::Scanner& scanner, Columns columns, bool sorted)
    : archive(scanner.archive()),
      filter(scanner.filter()),
      window(filter.window.in(trace::TimeUnit::ticks, archive.clock())),
      columns(columns),
      sorted(sorted),
      callgraph(callgraph_schema(archive, columns)),
      metrics(samples_schema(archive, columns)),
      unknown_region(archive.regions().names()->code_of(or_unknown("", "Region"))),
      empty_region(archive.regions().names()->code_of("")),
      locations(archive.locations().size()) {}

FastOtf2Builder::FastOtf2Builder(FastOtf2Tables& shared, Take take_calls, Take take_metrics)
    : shared_(shared),
      archive_(shared.archive),
      take_calls_(std::move(take_calls)),
      take_metrics_(std::move(take_metrics)),
      callgraph_(shared.callgraph),
      metrics_(shared.metrics) {}

void FastOtf2Builder::in_order(const scan::Piece& piece) {
  keep_changed_samples(piece);
  if (!shared_.sorted) return;
  append_calls(select_calls(piece.calls, shared_.filter.regions, shared_.window, kept_calls_),
               shared_.locations[piece.location->index].held);
}

void FastOtf2Builder::keep_changed_samples(const scan::Piece& piece) {
  auto& last_samples = shared_.locations[piece.location->index].last_samples;
  const auto samples = samples_ = select_samples(piece, shared_.filter.members, shared_.window, kept_samples_);
  changed_.clear();
  if (samples.empty()) return;
  std::uint32_t* next = changed_.room(samples.size());
  base::Memo<Value*> by_member;
  for (std::uint32_t index = 0; index < samples.size(); ++index) {
    const std::uint32_t member = samples[index].member;
    const Value value = samples[index].value();
    Value& last = *by_member.get(member, [&] { return &last_samples[archive_.members()[member].name]; });
    *next = index;
    next += same_number(last, value) ? 0 : 1;
    last.type = value.type;
    last.bits = value.bits;
  }
  changed_.end_at(next);
}

void FastOtf2Builder::process(const scan::Piece& piece) {
  scan::Calls reordered;
  const scan::Calls* calls = &reordered;
  if (!shared_.sorted) {
    calls = &select_calls(piece.calls, shared_.filter.regions, shared_.window, kept_calls_);
    if (calls->unfinished > 0) append_calls(*std::exchange(calls, &reordered), reordered);
  } else if (piece.last) {
    reordered = sorted_calls(std::exchange(shared_.locations[piece.location->index].held, {}));
  }
  for (std::size_t begin = 0; begin < calls->size(); begin += table::batch_rows) {
    add_calls(*piece.location, *calls, begin, std::min(calls->size(), begin + table::batch_rows));
  }
  const std::span<const std::uint32_t> changed = changed_;
  for (std::size_t begin = 0; begin < changed.size(); begin += table::batch_rows) {
    add_samples(piece, changed.subspan(begin, std::min(table::batch_rows, changed.size() - begin)));
  }
}

std::uint32_t FastOtf2Builder::process_code(const trace::Location& location) const {
  return archive_.locations().process_names()->code_of(group_name(archive_.locations(), location));
}

void FastOtf2Builder::add_calls(const trace::Location& location, const scan::Calls& calls, std::size_t begin,
                                std::size_t end) {
  enum : std::uint8_t { thread, group, depth, name, start_time, end_time, duration };
  const trace::Locations& locations = archive_.locations();
  const std::size_t rows = end - begin;
  callgraph_.clear();
  const auto extend = [&](std::size_t column) { return callgraph_.columns[column].cells.extend(rows); };
  const bool nameless = locations.thread_name(location).empty();
  callgraph_.columns[thread].add_repeated(
      rows, nameless ? locations.thread_names()->code_of(or_unknown("", "Location")) : location.thread_name);
  callgraph_.columns[group].add_repeated(rows, process_code(location));
  std::copy_n(calls.depth.data() + begin, rows, extend(depth));
  std::transform(calls.region.data() + begin, calls.region.data() + end, extend(name),
                 [&regions = archive_.regions(), defined = archive_.regions().defined(), empty = shared_.empty_region,
                  unknown = shared_.unknown_region](std::uint32_t index) {
                   const std::uint32_t code = index < defined.size() ? defined[index].name : regions[index].name;
                   return code == empty ? unknown : code;
                 });
  std::uint64_t* const ends = extend(end_time);
  std::uint64_t* const durations = extend(duration);
  const auto ticks_per_second = static_cast<double>(archive_.clock().ticks_per_second);
  convert_to_seconds(calls.start.data() + begin, calls.end.data() + begin, rows, ticks_per_second, extend(start_time),
                     ends, durations);
  for (std::size_t row = 0; calls.unfinished > 0 && row < rows; ++row) {
    if (calls.end[begin + row] == never)
      ends[row] = durations[row] = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
  }
  take_calls_(location, callgraph_);
}

void FastOtf2Builder::add_samples(const scan::Piece& piece, std::span<const std::uint32_t> changed) {
  enum : std::uint8_t { group, metric_name, time, value_int, value_real, value_unsigned };
  metrics_.clear();
  std::vector<table::Cells>& columns = metrics_.columns;
  const std::size_t rows = changed.size();
  columns[group].add_repeated(rows, process_code(*piece.location));
  std::uint64_t* const names = columns[metric_name].cells.extend(rows);
  std::uint64_t* const ticks = columns[time].cells.extend(rows);
  std::uint64_t* const integers = columns[value_int].cells.extend(rows);
  std::uint64_t* const reals = columns[value_real].cells.extend(rows);
  types_.resize(rows);
  ValueType* const types = types_.data();
  const scan::Sample* const samples = samples_.data();
  const std::int64_t* const event_ticks = piece.times.data();
  const std::span<const trace::MetricMember> defined = archive_.members().defined();
  for (std::size_t row = 0; row < rows; ++row) {
    const scan::Sample sample = samples[changed[row]];
    const std::uint64_t real = sample.type == ValueType::float64 ? sample.bits : 0;
    names[row] = (sample.member < defined.size() ? defined[sample.member] : archive_.members()[sample.member]).name;
    ticks[row] = static_cast<std::uint64_t>(event_ticks[sample.event]);
    integers[row] = sample.bits ^ real;
    reals[row] = real;
    types[row] = sample.type;
  }
  divide_ticks(columns[time].cells, static_cast<double>(archive_.clock().ticks_per_second));
  if (shared_.columns == FastOtf2Tables::Columns::csv) {
    columns[value_unsigned].add_all(columns[value_int].cells);
    for (const auto& [column, type] : {std::pair{value_int, ValueType::int64},
                                       {value_real, ValueType::float64},
                                       {value_unsigned, ValueType::uint64}}) {
      std::transform(types, types + rows, columns[column].validity_of_last(rows),
                     [wanted = type](ValueType one) { return one == wanted; });
    }
  }
  take_metrics_(*piece.location, metrics_);
}

}  // namespace otfmill::conversion
