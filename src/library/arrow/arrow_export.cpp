#include "library/arrow/arrow_export.hpp"

#include <array>
#include <deque>
#include <optional>

#include "otfmill/error.hpp"
#include "output/file_format.hpp"

namespace otfmill::library {
namespace {

using output::arrow::is_dictionary;

/// What a schema or an array points to. Each child has its own, because a consumer may keep it longer.
template <class Struct>
struct Parts {
  void add_child(Struct child) { child_pointers.push_back(&children.emplace_back(child).value); }

  std::deque<Owned<Struct>> children;
  std::vector<Struct*> child_pointers;
  std::optional<Owned<Struct>> dictionary;
};

struct SchemaParts : Parts<ArrowSchema> {
  std::string name;
  std::string metadata;
};

struct ArrayParts : Parts<ArrowArray> {
  std::shared_ptr<const void> memory;
  std::vector<const void*> buffers;
};

template <class Struct, class ItsParts>
Struct adopt(Struct exported, std::unique_ptr<ItsParts> parts) {
  exported.n_children = std::ssize(parts->child_pointers);
  exported.children = parts->child_pointers.data();
  exported.dictionary = parts->dictionary ? &parts->dictionary->value : nullptr;
  exported.release = [](Struct* released) {
    delete static_cast<ItsParts*>(released->private_data);
    released->release = nullptr;
  };
  exported.private_data = parts.release();
  return exported;
}

ArrowSchema make_type(const char* format, std::string name, bool nullable,
                      std::unique_ptr<SchemaParts> parts = std::make_unique<SchemaParts>()) {
  parts->name = std::move(name);
  const ArrowSchema type{format, parts->name.c_str(), parts->metadata.empty() ? nullptr : parts->metadata.data(),
                         nullable ? arrow_flag_nullable : 0};
  return adopt(type, std::move(parts));
}

const char* format_of(ColumnType type) {
  switch (type) {
    case ColumnType::int32: return "i";
    case ColumnType::int64: return "l";
    case ColumnType::uint32: return "I";
    case ColumnType::uint64: return "L";
    case ColumnType::float64: return "g";
    case ColumnType::text: break;
  }
  return "u";
}

ArrowSchema export_field(const table::Schema& schema, const table::ColumnSchema& column) {
  auto parts = std::make_unique<SchemaParts>();
  if (column.list) {
    parts->add_child(make_type(format_of(column.type), "element", column.nullable));
    return make_type("+l", column.name, false, std::move(parts));
  }
  if (!is_dictionary(schema, column)) return make_type(format_of(column.type), column.name, column.nullable);
  parts->dictionary.emplace(make_type(format_of(ColumnType::text), "", true));
  return make_type(format_of(ColumnType::int32), column.name, column.nullable, std::move(parts));
}

std::string encode_metadata(std::string_view key, std::string_view value) {
  const auto count = [](std::size_t number) {
    const auto bytes = std::bit_cast<std::array<char, 4>>(static_cast<std::int32_t>(number));
    return std::string(bytes.begin(), bytes.end());
  };
  return count(1).append(count(key.size())).append(key).append(count(value.size())).append(value);
}

ArrowArray make_array(std::int64_t length, std::int64_t nulls, std::unique_ptr<ArrayParts> parts) {
  ArrowArray array{length, nulls};
  array.n_buffers = std::ssize(parts->buffers);
  array.buffers = parts->buffers.data();
  return adopt(array, std::move(parts));
}

/// The array of one of the column's nodes. A list has two buffers, and its cells have the rest.
ArrowArray export_node(const ArrowBatch::Column& column, std::size_t node, std::unique_ptr<ArrayParts> parts) {
  const bool has_child = node + 1 < column.nodes.size();
  const std::size_t end = has_child ? 2 : column.buffers.size();
  for (std::size_t index = 2 * node; index < end; ++index)
    parts->buffers.push_back(column.body.get() + column.buffers[index].offset);
  if (column.nodes[node].nulls == 0) parts->buffers.front() = nullptr;
  if (has_child) parts->add_child(export_node(column, node + 1, std::make_unique<ArrayParts>()));
  parts->memory = column.body;
  return make_array(column.nodes[node].length, column.nodes[node].nulls, std::move(parts));
}

}  // namespace

ArrowSchema export_schema(const table::Schema& schema) {
  auto parts = std::make_unique<SchemaParts>();
  for (const table::ColumnSchema& column : schema.columns) parts->add_child(export_field(schema, column));
  parts->metadata = encode_metadata(output::layout_version_key, output::layout_version);
  return make_type("+s", "", false, std::move(parts));
}

ArrowArray ExportedDictionary::current(const base::Dictionary& dictionary) {
  const std::size_t length = dictionary.size();
  while (texts_->offsets.size() <= length) append(dictionary[texts_->offsets.size() - 1]);
  auto parts = std::make_unique<ArrayParts>();
  parts->memory = texts_;
  parts->buffers = {nullptr, texts_->offsets.data(), texts_->bytes.data()};
  return make_array(static_cast<std::int64_t>(length), 0, std::move(parts));
}

void ExportedDictionary::append(const std::string& text) {
  const std::size_t end = texts_->bytes.size() + text.size();
  if (end > INT32_MAX) throw LimitError("the distinct texts of one column exceed Arrow's 2 GB");
  if (end > texts_->bytes.capacity() || texts_->offsets.size() == texts_->offsets.capacity()) {
    texts_ = std::make_shared<Texts>(*texts_);
    texts_->offsets.reserve(2 * texts_->offsets.size());
    texts_->bytes.reserve(2 * end);
  }
  texts_->bytes += text;
  texts_->offsets.push_back(static_cast<std::int32_t>(end));
}

ArrowArray BatchExporter::export_batch(const ArrowBatch& batch) {
  dictionaries_.resize(batch.columns.size());
  auto parts = std::make_unique<ArrayParts>();
  parts->buffers = {nullptr};
  for (std::size_t index = 0; index < batch.columns.size(); ++index) {
    const table::ColumnSchema& column = batch.schema->columns[index];
    auto column_parts = std::make_unique<ArrayParts>();
    if (is_dictionary(*batch.schema, column))
      column_parts->dictionary.emplace(dictionaries_[index].current(*column.dictionary));
    parts->add_child(export_node(batch.columns[index], 0, std::move(column_parts)));
  }
  return make_array(static_cast<std::int64_t>(batch.rows), 0, std::move(parts));
}

}  // namespace otfmill::library
