#include "tables/batch.hpp"

#include <fmt/core.h>

#include "otfmill/error.hpp"

namespace otfmill::tables {

ColumnSchema column(std::string name, ColumnType type, std::string doc) {
  return {.name = std::move(name), .type = type, .doc = std::move(doc)};
}

std::size_t Schema::index_of(std::string_view column) const {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].name == column) return index;
  }
  throw UsageError(fmt::format("the table '{}' has no column '{}'", name, column));
}

SchemaPtr make_schema(std::string name, std::string doc, std::vector<ColumnSchema> columns, bool plain) {
  for (ColumnSchema& column : columns) {
    if (column.type == ColumnType::text && !column.dictionary)
      column.dictionary = std::make_shared<trace::Dictionary>();
  }
  return std::make_shared<Schema>(Schema{std::move(name), std::move(doc), std::move(columns), plain});
}

void Batch::clear() {
  for (Cells& column : columns) {
    column.cells.clear();
    column.valid.clear();
    column.list_ends.clear();
  }
}

void Batch::append(const Batch& other) {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    Cells& to = columns[index];
    const Cells& from = other.columns[index];
    if (!from.valid.empty()) to.add_nulls(0);
    for (const std::uint64_t end : from.list_ends) to.list_ends.push_back(to.cells.size() + end);
    to.valid.append(from.valid);
    to.cells.append(from.cells);
  }
}

}  // namespace otfmill::tables
