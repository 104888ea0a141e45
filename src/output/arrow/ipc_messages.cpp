// The slots and numbers are those of Schema.fbs, Message.fbs and File.fbs in Apache Arrow's format.

#include "output/arrow/ipc_messages.hpp"

#include <flatbuffers/flatbuffers.h>

#include "format/wire.hpp"

namespace otfmill::output::arrow {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using Ref = flatbuffers::Offset<void>;

constexpr std::int16_t metadata_version_5 = 4;
constexpr std::uint32_t continuation = 0xffffffff;
enum class MessageType : std::uint8_t { schema = 1, dictionary_batch = 2, record_batch = 3 };
enum class ArrowType : std::uint8_t { integer = 2, floating_point = 3, utf8 = 5, list = 12 };

/// A table whose slots are these values in order. A null `Ref` leaves its slot empty.
template <class... Slots>
Ref make_table(Builder& builder, Slots... slots) {
  const flatbuffers::uoffset_t start = builder.StartTable();
  flatbuffers::voffset_t slot = 0;
  [[maybe_unused]] const auto add = [&]<class Slot>(Slot value) {
    const flatbuffers::voffset_t field = flatbuffers::FieldIndexToOffset(slot++);
    if constexpr (std::is_same_v<Slot, Ref>)
      builder.AddOffset(field, value);
    else if constexpr (sizeof(Slot) == 1)
      builder.AddElement(field, static_cast<std::uint8_t>(value));
    else
      builder.AddElement(field, value);
  };
  (add(slots), ...);
  return builder.EndTable(start);
}

Ref make_text(Builder& builder, std::string_view text) {
  return builder.CreateString(text.data(), text.size()).Union();
}

Ref make_list(Builder& builder, const std::vector<Ref>& elements) { return builder.CreateVector(elements).Union(); }

template <class Struct>
Ref make_structs(Builder& builder, std::span<const Struct> structs) {
  static constexpr Struct none{};
  return builder.CreateVectorOfStructs(structs.empty() ? &none : structs.data(), structs.size()).Union();
}

Ref make_field(Builder& builder, std::string_view name, bool nullable, ArrowType kind, Ref type, Ref dictionary,
               const std::vector<Ref>& children) {
  const Ref name_text = make_text(builder, name);
  return make_table(builder, name_text, nullable, kind, type, dictionary, make_list(builder, children));
}

Ref make_leaf(Builder& builder, std::string_view name, const table::ColumnSchema& column, Ref dictionary) {
  const auto field = [&](ArrowType kind, Ref type) {
    return make_field(builder, name, column.nullable, kind, type, dictionary, {});
  };
  if (column.type == ColumnType::text) return field(ArrowType::utf8, make_table(builder));
  constexpr std::int16_t double_precision = 2;
  if (column.type == ColumnType::float64)
    return field(ArrowType::floating_point, make_table(builder, double_precision));
  const std::int32_t bits = column.type == ColumnType::int32 || column.type == ColumnType::uint32 ? 32 : 64;
  return field(ArrowType::integer,
               make_table(builder, bits, column.type == ColumnType::int32 || column.type == ColumnType::int64));
}

Ref make_schema_table(Builder& builder, const table::Schema& schema) {
  std::vector<Ref> fields;
  for (const table::ColumnSchema& column : schema.columns) {
    if (column.list) {
      const Ref element = make_leaf(builder, "element", column, {});
      fields.push_back(make_field(builder, column.name, false, ArrowType::list, make_table(builder), {}, {element}));
      continue;
    }
    Ref dictionary;
    if (is_dictionary(schema, column)) {
      dictionary =
          make_table(builder, static_cast<std::int64_t>(fields.size()), make_table(builder, std::int32_t{32}, true));
    }
    fields.push_back(make_leaf(builder, column.name, column, dictionary));
  }
  Ref metadata;
  if (!schema.plain) {
    const Ref key = make_text(builder, layout_version_key);
    metadata = make_list(builder, {make_table(builder, key, make_text(builder, layout_version))});
  }
  constexpr std::int16_t little_endian = 0;
  return make_table(builder, little_endian, make_list(builder, fields), metadata);
}

MessageExtent append_message(Builder& builder, MessageType type, Ref header, format::ByteSpan body, Bytes& out) {
  const auto body_bytes = static_cast<std::int64_t>(body.size());
  builder.Finish(make_table(builder, metadata_version_5, type, header, body_bytes));
  const std::uint32_t padded = (builder.GetSize() + 7) / 8 * 8;
  const MessageExtent extent{static_cast<std::int64_t>(out.size()), static_cast<std::int32_t>(8 + padded), 0,
                             body_bytes};
  format::store(format::store(out.extend(8), continuation), padded);
  out.append({builder.GetBufferPointer(), builder.GetSize()});
  out.append(padded - builder.GetSize(), 0);
  out.append(body);
  return extent;
}

}  // namespace

void append_schema_message(const table::Schema& schema, Bytes& out) {
  Builder builder;
  append_message(builder, MessageType::schema, make_schema_table(builder, schema), {}, out);
}

MessageExtent append_batch_message(const ArrowBuffers& buffers, std::optional<std::size_t> dictionary_id, Bytes& out) {
  Builder builder;
  const Ref nodes = make_structs<ArrowBuffers::Node>(builder, buffers.nodes);
  const Ref batch = make_table(builder, buffers.nodes.front().length, nodes,
                               make_structs<ArrowBuffers::Extent>(builder, buffers.buffers));
  if (!dictionary_id) return append_message(builder, MessageType::record_batch, batch, buffers.body, out);
  const Ref dictionary = make_table(builder, static_cast<std::int64_t>(*dictionary_id), batch);
  return append_message(builder, MessageType::dictionary_batch, dictionary, buffers.body, out);
}

void append_footer(const table::Schema& schema, std::span<const MessageExtent> dictionaries,
                   std::span<const MessageExtent> batches, Bytes& out) {
  Builder builder;
  const Ref schema_table = make_schema_table(builder, schema);
  const Ref dictionary_list = make_structs(builder, dictionaries);
  builder.Finish(
      make_table(builder, metadata_version_5, schema_table, dictionary_list, make_structs(builder, batches)));
  format::store(format::store(out.extend(8), continuation), std::uint32_t{0});
  out.append({builder.GetBufferPointer(), builder.GetSize()});
  format::store(out.extend(sizeof(std::uint32_t)), std::uint32_t{builder.GetSize()});
}

}  // namespace otfmill::output::arrow
