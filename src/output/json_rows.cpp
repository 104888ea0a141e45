#include "output/json_rows.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/json.hpp"

namespace otfmill::output {
namespace {

class JsonColumn {
 public:
  JsonColumn(const table::ColumnSchema& schema, const table::Cells& cells)
      : schema_(schema), cells_(cells), key_(base::json_text(schema.name) + ": ") {}

  void append_member(std::size_t row, std::string& out) {
    out += key_;
    if (!schema_.list) return append_cell(row, out);
    out += '[';
    for (std::size_t cell = cells_.list_begin(row); cell < cells_.list_ends[row]; ++cell) {
      if (cell > cells_.list_begin(row)) out += ", ";
      append_cell(cell, out);
    }
    out += ']';
  }

 private:
  void append_cell(std::size_t cell, std::string& out) {
    const bool real = schema_.type == ColumnType::float64;
    if (cells_.is_null(cell) || (real && !std::isfinite(cells_.real(cell))))
      out += "null";
    else if (schema_.type == ColumnType::text)
      out += text_of(cells_.cells[cell]);
    else if (real)
      out += fmt::format("{}", cells_.real(cell));
    else if (schema_.type == ColumnType::uint64)
      out += std::to_string(cells_.cells[cell]);
    else
      out += std::to_string(cells_.integer(cell));
  }

  const std::string& text_of(std::size_t code) {
    if (code >= texts_.size()) texts_.resize(code + 1);
    if (texts_[code].empty()) texts_[code] = base::json_text((*schema_.dictionary)[code]);
    return texts_[code];
  }

  const table::ColumnSchema& schema_;
  const table::Cells& cells_;
  std::string key_;
  std::vector<std::string> texts_;
};

}  // namespace

void encode_json_rows(const table::Batch& table, const std::function<void(std::string_view)>& take) {
  constexpr std::size_t part_bytes = 1 << 16;
  std::vector<JsonColumn> columns;
  columns.reserve(table.columns.size());
  for (std::size_t i = 0; i < table.columns.size(); ++i)
    columns.emplace_back(table.schema->columns[i], table.columns[i]);
  std::string out = "[";
  for (std::size_t row = 0; row < table.rows(); ++row) {
    out += row == 0 ? "\n  {" : ",\n  {";
    for (JsonColumn& column : columns) {
      if (&column != columns.data()) out += ", ";
      column.append_member(row, out);
    }
    out += '}';
    if (out.size() < part_bytes) continue;
    take(out);
    out.clear();
  }
  take(out + (table.rows() == 0 ? "]\n" : "\n]\n"));
}

}  // namespace otfmill::output
