#include "convert/tables/definition_rows.hpp"

#include "convert/tables/record_columns.hpp"
#include "trace/local_definitions.hpp"

namespace otfmill::conversion {
namespace {

template <class Typed>
bool is_kind(const format::RecordType& type) {
  return &type == &format::type_of<Typed>();
}

void add_location_cells(const trace::Archive& archive, LocationId id, table::Batch& batch) {
  const trace::Location& location = *archive.locations().find(id);
  const std::string& host = archive.locations().host_name(location);
  const std::size_t first = batch.schema->index_of("process");
  batch.add(first, archive.locations().process_name(location));
  batch.add(first + 1, archive.locations().thread_name(location));
  batch.add(first + 2, location.rank);
  batch.add(first + 3, host.empty() ? std::nullopt : std::optional(host));
}

void add_marker_cells(const trace::Clock& clock, const definition::Marker& marker, table::Batch& batch) {
  const std::int64_t start = clock.nanoseconds({marker.time_ticks});
  const std::size_t first = batch.schema->index_of("time_ns");
  batch.add(first, start);
  batch.add(first + 1, clock.nanoseconds({marker.time_ticks + marker.duration_ticks}) - start);
}

}  // namespace

table::SchemaPtr definition_schema(const trace::Archive& archive, const format::RecordType& type) {
  using enum ColumnType;
  std::vector<table::ColumnSchema> columns;
  if (is_kind<definition::MappingTable>(type)) {
    columns = {table::column("location", uint64), table::column("mapping_type", text),
               table::column("local_id", uint64), table::column("global_id", uint64)};
  } else if (is_kind<definition::ClockOffset>(type)) {
    columns = {table::column("location", uint64), table::column("time_ticks", uint64),
               table::column("offset_ticks", int64), table::column("standard_deviation", float64)};
  } else {
    add_field_columns(type, columns);
  }
  if (is_kind<definition::Location>(type)) {
    columns.insert(columns.end(), {table::column("process", text), table::column("thread", text),
                                   table::column("rank", int32).or_null(), table::column("host", text).or_null()});
  }
  if (is_kind<definition::Marker>(type))
    columns.insert(columns.end(), {table::column("time_ns", int64), table::column("duration_ns", int64)});
  for (table::ColumnSchema& column : columns) {
    if (column.type == text) column.dictionary = archive.definitions().make_dictionary();
  }
  return table::make_schema(std::string(type.table), "", std::move(columns));
}

void definition_rows(const trace::Archive& archive, const format::RecordType& type, const table::SchemaPtr& schema,
                     const std::function<void(const table::Batch&)>& take) {
  constexpr std::size_t most_list_items = 4 * table::batch_rows;
  const bool locations = is_kind<definition::Location>(type);
  const bool one_row_per_id = locations || is_kind<definition::Region>(type);
  table::Batch batch(schema);
  CellWriter cells(archive, batch);
  std::size_t list_items = 0;
  archive.definitions().each(type, [&](const format::Record& record, bool replaced) {
    if (one_row_per_id && replaced) return;
    if (batch.rows() == table::batch_rows || list_items >= most_list_items) {
      take(batch);
      batch.clear();
      list_items = 0;
    }
    list_items += record.items.size();
    cells.begin_row();
    const StringId string{static_cast<std::uint32_t>(record.fields[0])};
    if (detail::holds<definition::String>(record) && string.defined() && !replaced) {
      // By its id, the text need not be hashed again.
      cells.add(string.value);
      return cells.add_name(IdSpace::string, string.value);
    }
    cells.add_fields(type, record);
    if (locations) add_location_cells(archive, {record.fields[0]}, batch);
    if (detail::holds<definition::Marker>(record))
      add_marker_cells(archive.clock(), detail::unpack<definition::Marker>(record), batch);
  });
  take(batch);
}

void local_definition_rows(const trace::Archive& archive, std::span<const scan::EventFile> files,
                           const format::RecordType& type, const table::SchemaPtr& schema,
                           const std::function<void(const table::Batch&)>& take) {
  table::Batch batch(schema);
  trace::Findings found_by_the_scan_too;
  for (const scan::EventFile& file : files) {
    if (!file.has_definitions || file.is_peer) continue;
    const std::uint64_t location = file.location->id.value;
    trace::LocalDefinitions(archive).read(*file.location, found_by_the_scan_too, [&](const format::Record& record) {
      if (&format::type_of(record) != &type) return;
      if (is_kind<definition::ClockOffset>(type)) {
        const auto offset = detail::unpack<definition::ClockOffset>(record);
        return batch.add_row(location, offset.time.value, offset.offset, offset.standard_deviation);
      }
      const auto table = detail::unpack<definition::MappingTable>(record);
      const std::uint32_t mapping_type = schema->columns[1].dictionary->code_of(format::name_of(table.mapping_type));
      for (const IdMapping& entry : table.id_map) batch.add_row(location, mapping_type, entry.local, entry.global);
    });
    if (batch.rows() < table::batch_rows) continue;
    take(batch);
    batch.clear();
  }
  take(batch);
}

table::SchemaPtr anomalies_schema() {
  using enum ColumnType;
  return table::make_schema("anomalies", "What is odd about the part of the trace that was read, by kind and location.",
                            {table::column("kind", text, "One of those in [damage.md](damage.md)"),
                             table::column("location", uint64, "Null for what concerns the whole archive").or_null(),
                             table::column("count", int64, "How often"),
                             table::column("first_ns", int64, "When first, if it has a time").or_null()});
}

table::Batch anomaly_rows(const trace::Findings& findings, const table::SchemaPtr& schema) {
  table::Batch batch(schema);
  for (const auto& [key, entry] : findings.anomalies) {
    const auto [anomaly, location] = key;
    batch.add_row(trace::name_of(anomaly), location.defined() ? std::optional(location.value) : std::nullopt,
                  entry.count, entry.first_ns);
  }
  return batch;
}

}  // namespace otfmill::conversion
