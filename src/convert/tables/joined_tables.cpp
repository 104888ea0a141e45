#include "convert/tables/joined_tables.hpp"

#include <array>

#include "match/io_operations.hpp"
#include "match/transfers.hpp"

namespace otfmill::conversion {
namespace {

table::SchemaPtr transfers_schema() {
  using enum ColumnType;
  using table::column;
  const auto directions = std::make_shared<base::Dictionary>();
  for (const std::string_view name : match::direction_names) directions->code_of(name);
  return table::make_schema(
      "transfers", "One row for each device copy and each one-sided operation, with its completion.",
      {column("location", uint64, "Who began it: a stream or a thread."),
       column("call", int64, "The `event` of the call in which it began.").or_null(),
       column("direction", text,
              "`host_to_device`, `device_to_host` or `device_to_device`; between threads `put`, `get` or `atomic`.")
           .from(directions),
       column("bytes", int64, "Its size. For `atomic`, what is sent and received.").or_null(),
       column("start_ns", int64, "When it began."),
       column("end_ns", int64, "Its first completion; null if it has none.").or_null(),
       column("event", int64, "The position of its begin in the location."),
       column("peer_location", uint64, "The other end.").or_null()});
}

JoinRows start_transfers(const scan::Scanner& scanner, const table::Schema& /*schema*/) {
  const auto joiners = std::make_shared<std::vector<match::TransferJoiner>>(scanner.archive().locations().size());
  return [&scanner, joiners](const scan::Piece& piece, table::Batch& rows) {
    (*joiners)[piece.location->index].join(scanner.archive(), piece, true, [&](const match::Transfer& one) {
      if (!scanner.filter().window.overlaps(one.start, one.end)) return;
      rows.add_row(piece.location->id.value, table::only_if(one.call != 0, one.call),
                   static_cast<std::uint32_t>(one.direction), one.bytes, one.start,
                   table::only_if(one.completed, one.end), one.event,
                   table::only_if(one.peer != nullptr, one.peer != nullptr ? one.peer->id.value : 0));
    });
  };
}

table::SchemaPtr io_operations_schema() {
  using enum ColumnType;
  using table::column;
  return table::make_schema(
      "io_operations", "One row for each begin of an I/O operation, with its completion.",
      {column("location", uint64, "Who began it."),
       column("call", int64, "The `event` of the call in which it began.").or_null(),
       column("file", text, "The file's name or, if there is no file, the handle's."),
       column("layer", text, "The name of the I/O paradigm."), column("mode", text, "`read`, `write` or `flush`."),
       column("bytes", int64, "What was read or written; 0 if it was cancelled, null if that is not known.").or_null(),
       column("start_ns", int64, "When it began."),
       column("end_ns", int64, "When it was completed or cancelled; null if it never was.").or_null(),
       column("serves_higher_layer", int32, "1 if it does the work of a higher layer, else 0."),
       column("event", int64, "The position of its begin in the location."),
       column("handle", uint32, "The handle's id."),
       column("bytes_requested", int64, "What was asked for.").or_null()});
}

JoinRows start_io_operations(const scan::Scanner& scanner, const table::Schema& schema) {
  const auto dictionary = [&](std::string_view column) { return schema.columns[schema.index_of(column)].dictionary; };
  const auto handles =
      std::make_shared<match::IoHandles>(scanner.archive().definitions(), *dictionary("file"), *dictionary("layer"));
  const auto joiners = std::make_shared<std::vector<match::IoJoiner>>(scanner.archive().locations().size());
  const auto mode_code = [modes = dictionary("mode")](IoOperationMode mode) {
    return modes->code_of(format::name_of(mode));
  };
  const std::array usual_modes{mode_code(IoOperationMode::read), mode_code(IoOperationMode::write),
                               mode_code(IoOperationMode::flush)};
  return [&scanner, handles, joiners, mode_code, usual_modes](const scan::Piece& piece, table::Batch& rows) {
    (*joiners)[piece.location->index].join(*handles, piece, true, [&](const match::IoOperation& one) {
      if (!scanner.filter().window.overlaps(one.start, one.end)) return;
      const auto mode = static_cast<std::size_t>(one.mode);
      rows.add_row(piece.location->id.value, table::only_if(one.call != 0, one.call), one.file, one.layer,
                   mode < usual_modes.size() ? usual_modes[mode] : mode_code(one.mode), one.bytes, one.start,
                   table::only_if(one.completed, one.end), one.serves_higher_layer, one.event, one.handle.value,
                   match::known_size(one.bytes_requested));
    });
  };
}

}  // namespace

std::span<const JoinedTable> joined_tables() {
  static constexpr std::array<JoinedTable, 2> all = {{
      {"transfers", transfers_schema, match::TransferJoiner::kinds, start_transfers},
      {"io_operations", io_operations_schema, match::IoJoiner::kinds, start_io_operations},
  }};
  return all;
}

}  // namespace otfmill::conversion
