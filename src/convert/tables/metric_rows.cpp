#include "convert/tables/metric_rows.hpp"

#include <algorithm>

namespace otfmill::conversion {
namespace {

namespace metric_column {
enum : std::uint8_t { location, process, metric, member, name, time, value, int_value, uint_value, event, call };
}

/// The samples' bits where they have this type, and nulls elsewhere.
void add_exact_values(std::span<const scan::Sample> samples, ValueType type, std::size_t of_that_type,
                      table::Cells& column) {
  if (of_that_type == 0) return column.add_nulls(samples.size());
  if (of_that_type < samples.size()) {
    column.add_nulls(0);
    std::transform(samples.begin(), samples.end(), column.valid.extend(samples.size()),
                   [&](const scan::Sample& sample) { return sample.type == type; });
  }
  std::transform(samples.begin(), samples.end(), column.cells.extend(samples.size()),
                 [](const scan::Sample& sample) { return sample.bits; });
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
  const std::size_t rows = samples.size();
  columns[at::location].cells.append(rows, piece.location->id.value);
  columns[at::process].cells.append(rows, piece.location->process_name);
  columns[at::call].add_each(rows, 0, [&](std::size_t row) { return piece.call_of_sample(samples[row].event); });
  std::uint64_t* const metrics = columns[at::metric].cells.extend(rows);
  std::uint64_t* const members = columns[at::member].cells.extend(rows);
  std::uint64_t* const names = columns[at::name].cells.extend(rows);
  std::uint64_t* const times = columns[at::time].cells.extend(rows);
  std::uint64_t* const values = columns[at::value].cells.extend(rows);
  std::uint64_t* const events = columns[at::event].cells.extend(rows);
  const std::span<const trace::MetricMember> defined = archive.members().defined();
  const std::int64_t* const event_times = piece.times.data();
  const std::uint64_t first_event = piece.first_event;
  std::size_t signed_values = 0;
  std::size_t unsigned_values = 0;
  bool all_have_members = true;
  for (std::size_t row = 0; row < rows; ++row) {
    const scan::Sample sample = samples[row];
    const trace::MetricMember member =
        sample.member < defined.size() ? defined[sample.member] : archive.members()[sample.member];
    metrics[row] = sample.metric;
    members[row] = member.id.value;
    names[row] = member.name;
    times[row] = static_cast<std::uint64_t>(event_times[sample.event]);
    values[row] = std::bit_cast<std::uint64_t>(sample.value().to_double());
    events[row] = first_event + sample.event;
    signed_values += sample.type == ValueType::int64 ? 1 : 0;
    unsigned_values += sample.type == ValueType::uint64 ? 1 : 0;
    all_have_members &= member.id.defined();
  }
  add_exact_values(samples, ValueType::int64, signed_values, columns[at::int_value]);
  add_exact_values(samples, ValueType::uint64, unsigned_values, columns[at::uint_value]);
  if (all_have_members) return;
  columns[at::member].add_nulls(0);
  std::transform(members, members + rows, columns[at::member].valid.end() - rows,
                 [](std::uint64_t id) { return id != UINT32_MAX; });
}

}  // namespace otfmill::conversion
