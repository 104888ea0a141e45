#include "convert/tables/metric_rows.hpp"

#include <algorithm>

#include "format/vectorised.hpp"

namespace otfmill::conversion {
namespace {

namespace metric_column {
enum : std::uint8_t { location, process, metric, member, name, time, value, int_value, uint_value, event, call };
}

/// Not inlined, so that the compiler still knows that these stores leave the piece as it is.
[[gnu::noinline]] void locate_samples(const scan::Piece& piece, std::span<const scan::Sample> samples,
                                      std::uint64_t* __restrict metrics, std::uint64_t* __restrict times,
                                      std::uint64_t* __restrict events, std::uint64_t* __restrict calls) {
  for (std::size_t row = 0; row < samples.size();) {
    const std::uint32_t event = samples[row].event;
    const std::uint64_t metric = samples[row].metric;
    const std::uint64_t call = piece.call_of_sample(event);
    const auto time = static_cast<std::uint64_t>(piece.times[event]);
    do {
      metrics[row] = metric;
      times[row] = time;
      events[row] = piece.first_event + event;
      calls[row] = call;
      ++row;
    } while (row < samples.size() && samples[row].event == event);
  }
}

[[gnu::noinline]] void spread_samples(const trace::MetricMembers& all, std::span<const scan::Sample> samples,
                                      std::uint64_t* __restrict members, std::uint64_t* __restrict names,
                                      std::uint64_t* __restrict bits, std::uint8_t* __restrict types) {
  const std::span<const trace::MetricMember> defined = all.defined();
  for (std::size_t row = 0; row < samples.size(); ++row) {
    const scan::Sample& sample = samples[row];
    const trace::MetricMember& member = sample.member < defined.size() ? defined[sample.member] : all[sample.member];
    members[row] = member.id.value;
    names[row] = member.name;
    bits[row] = sample.bits;
    types[row] = static_cast<std::uint8_t>(sample.type);
  }
}

/// Takes the samples' types in `is_unsigned`, and leaves there what its name says.
OTFMILL_VECTORISED void sort_values(const std::uint64_t* __restrict bits, std::size_t count,
                                    std::uint8_t* __restrict is_unsigned, std::uint8_t* __restrict is_signed,
                                    std::uint64_t* __restrict values) {
  for (std::size_t i = 0; i < count; ++i) {
    const ValueType type{is_unsigned[i]};
    const std::uint64_t if_real = 0 - std::uint64_t{type == ValueType::float64};
    const double whole = format::rounded_to_double(bits[i], type == ValueType::int64);
    values[i] = (bits[i] & if_real) | (std::bit_cast<std::uint64_t>(whole) & ~if_real);
    is_signed[i] = type == ValueType::int64 ? 1 : 0;
    is_unsigned[i] = type == ValueType::uint64 ? 1 : 0;
  }
}

}  // namespace

table::SchemaPtr metrics_schema(const trace::Archive& archive) {
  using enum ColumnType;
  return table::make_schema(
      "metrics", "One row for each member of every sample; none is dropped.",
      {table::column("location", uint64, "The location's id"),
       table::column("process", text, "As in `calls`").from(archive.locations().process_names()),
       table::column("metric", uint32, "The id of the metric class or instance"),
       table::column("member", uint32, "The member's id; null if the metric does not define it").or_null(),
       table::column("name", text, "The member's name").from(archive.members().names()),
       table::column("time_ns", int64, "The time of the sample"),
       table::column("value", float64, "The value, not scaled by the member's exponent"),
       table::column("int_value", int64, "The exact value, if it is signed").or_null(),
       table::column("uint_value", uint64, "The exact value, if it is unsigned").or_null(),
       table::column("event", int64, "The position of the sample"),
       table::column("call", int64, "The `event` of the call that it is taken with, or else in").or_null()});
}

std::span<const scan::Sample> select_samples(const scan::Piece& piece, const trace::Choice& members,
                                             trace::Window window, table::Buffer<scan::Sample>& kept) {
  if (members.is_whole() && window.is_whole()) return piece.samples;
  kept.clear();
  for (const scan::Sample& sample : piece.samples) {
    if (members.keeps(sample.member) && window.contains(piece.times[sample.event])) kept.push_back(sample);
  }
  return kept;
}

void add_metric_rows(const trace::Archive& archive, const scan::Piece& piece, std::span<const scan::Sample> samples,
                     table::Batch& batch) {
  namespace at = metric_column;
  std::vector<table::Cells>& columns = batch.columns;
  columns[at::location].add_repeated(samples.size(), piece.location->id.value);
  columns[at::process].add_repeated(samples.size(), piece.location->process_name);
  // So few at a time that each step finds the last one's results in the nearest cache.
  constexpr std::size_t rows_at_once = 512;
  for (std::size_t first = 0; first < samples.size(); first += rows_at_once) {
    const std::size_t rows = std::min(rows_at_once, samples.size() - first);
    const auto extend = [&](std::size_t column) { return columns[column].cells.extend(rows); };
    const auto some = samples.subspan(first, rows);
    locate_samples(piece, some, extend(at::metric), extend(at::time), extend(at::event), extend(at::call));
    std::uint64_t* const bits = extend(at::uint_value);
    std::uint8_t* const types = columns[at::uint_value].validity_of_last(rows);
    spread_samples(archive.members(), some, extend(at::member), extend(at::name), bits, types);
    columns[at::int_value].add_all({bits, rows});
    sort_values(bits, rows, types, columns[at::int_value].validity_of_last(rows), extend(at::value));
    columns[at::call].mark_nulls(rows, 0);
    columns[at::member].mark_nulls(rows, MetricMemberId{}.value);
  }
}

}  // namespace otfmill::conversion
