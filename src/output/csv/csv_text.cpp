#include "output/csv/csv_text.hpp"

#include <fmt/format.h>

namespace otfmill::output {

std::string csv_cell(std::string_view text, bool always_quoted, bool raw) {
  const bool formula = !raw && text.find_first_of("=+-@") == 0;
  const bool quoted = always_quoted || text.empty() || text.find_first_of(",\"\r\n") != std::string_view::npos;
  std::string cell = quoted ? "\"" : "";
  if (formula) cell += '\'';
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  if (quoted) cell += '"';
  return cell;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') json += '\\';
    if (static_cast<unsigned char>(letter) < ' ')
      json += fmt::format("\\u{:04x}", static_cast<int>(letter));
    else
      json += letter;
  }
  return json + '"';
}

std::string json_list(const table::Batch& batch, std::size_t column, std::size_t row) {
  const table::Cells& cells = batch.columns[column];
  const bool text = batch.schema->columns[column].type == ColumnType::text;
  std::string json = "[";
  for (std::size_t cell = cells.list_begin(row); cell < cells.list_ends[row]; ++cell) {
    if (json.size() > 1) json += ',';
    json += text ? json_string(batch.text(column, cell)) : std::to_string(cells.cells[cell]);
  }
  return json + ']';
}

}  // namespace otfmill::output
