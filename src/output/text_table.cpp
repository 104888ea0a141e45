#include "output/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/names_shown.hpp"
#include "base/text.hpp"

namespace otfmill::output {
namespace {

constexpr std::size_t rows_of_a_list = 20;
constexpr std::size_t rows_of_a_tree = 30;
constexpr std::size_t rows_of_a_section = 5;
constexpr std::size_t most_sections = 32;
constexpr std::size_t longest_text = 52;
constexpr std::size_t paragraph_width = 84;
constexpr std::size_t deepest_indent = 24;

std::size_t characters_in(std::string_view text) { return std::ranges::count_if(text, base::starts_character); }

/// Broken at spaces.
std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (text.size() > width) {
    const std::size_t space = std::min(text.rfind(' ', width), text.find(' ', width));
    if (space == std::string_view::npos) break;
    lines.emplace_back(text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  lines.emplace_back(text);
  return lines;
}

/// By the code of each text in the column.
std::unordered_map<std::uint64_t, std::string> labels_of(const table::Batch& table, std::size_t column,
                                                         std::size_t most) {
  std::unordered_map<std::uint64_t, std::string> by_code;
  std::vector<std::string*> places;
  std::vector<std::string> names;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.columns[column].is_null(row)) continue;
    const auto [entry, is_new] = by_code.try_emplace(table.columns[column].cells[row]);
    if (!is_new) continue;
    places.push_back(&entry->second);
    names.push_back(table.text(column, row));
  }
  std::vector<std::string> labels = base::distinct_labels(names, most);
  for (std::size_t index = 0; index < labels.size(); ++index) *places[index] = std::move(labels[index]);
  return by_code;
}

std::string number_text(const table::ColumnSchema& column, const table::Cells& cells, std::size_t row) {
  const bool real = column.type == ColumnType::float64;
  const bool negative = !real && column.type != ColumnType::uint64 && cells.integer(row) < 0;
  const std::uint64_t size = negative ? 0 - cells.cells[row] : cells.cells[row];
  const double value = real ? cells.real(row) : (negative ? -1 : 1) * static_cast<double>(size);
  switch (column.unit) {
    case table::Unit::nanoseconds: return base::duration_text(value);
    case table::Unit::seconds: return base::duration_text(value * 1e9);
    case table::Unit::bytes: return base::size_text(value);
    case table::Unit::bytes_per_second: return base::size_text(value) + "/s";
    case table::Unit::joules: return fmt::format("{:.3f}", value);
    case table::Unit::watts: return fmt::format("{:.1f}", value);
    case table::Unit::percent: return fmt::format("{:.1f}%", value);
    case table::Unit::fraction: return fmt::format("{:.1f}%", 100 * value);
    default: break;
  }
  if (real) return value == 0 || std::abs(value) >= 0.005 ? fmt::format("{:.2f}", value) : fmt::format("{:.3g}", value);
  return (negative ? "-" : "") + (column.unit == table::Unit::id ? std::to_string(size) : base::with_separators(size));
}

/// The cells carry these units.
std::string heading_of(std::string_view column) {
  for (const std::string_view unit : {"_ns", "_percent"}) {
    if (column.ends_with(unit)) column.remove_suffix(unit.size());
  }
  return base::printable(column);
}

class TextTable {
 public:
  TextTable(const table::Batch& table, std::optional<std::size_t> top)
      : table_(table), top_(top), everything_(top == 0U), labels_(table.columns.size()) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
      const table::ColumnSchema& column = table.schema->columns[index];
      if (column.in_text == table::InText::section) section_columns_.push_back(index);
      if (column.in_text == table::InText::shown && !column.list) columns_.push_back(index);
      if (column.type == ColumnType::text && column.in_text != table::InText::hidden && !column.list)
        labels_[index] = labels_of(table, index, everything_ ? SIZE_MAX : longest_text);
    }
  }

  std::string text() {
    if (table_.schema->text_form == table::TextForm::paragraphs) return paragraphs();
    if (table_.schema->text_form == table::TextForm::columns) return transposed();
    Line& headings = lines_.emplace_back();
    for (const std::size_t column : columns_) {
      const std::string heading = heading_of(table_.schema->columns[column].name);
      // Such as path_percent after path_ns.
      const bool repeats = !headings.cells.empty() && headings.cells.back() == heading;
      headings.cells.push_back(repeats ? "share" : heading);
    }
    std::size_t sections = 0;
    for (std::size_t begin = 0; begin < table_.rows() && (everything_ || sections < most_sections); ++sections) {
      std::size_t end = begin + 1;
      while (end < table_.rows() && in_one_section(begin, end)) ++end;
      add_section(begin, end);
      begin = end;
    }
    std::string text = aligned([&](std::size_t place) { return is_text(columns_[place]); });
    if (shown_ == table_.rows()) return text;
    return text + fmt::format("... and {}; --top 0 shows all\n", base::counted(table_.rows() - shown_, "more row"));
  }

 private:
  struct Line {
    std::vector<std::string> cells;
    std::string before;  ///< Whole lines.
  };

  [[nodiscard]] bool is_tree() const { return table_.schema->is_tree; }

  [[nodiscard]] bool in_one_section(std::size_t row, std::size_t other) const {
    return std::all_of(section_columns_.begin(), section_columns_.end(), [&](std::size_t column) {
      return table_.columns[column].cells[row] == table_.columns[column].cells[other];
    });
  }

  [[nodiscard]] std::string cell_text(std::size_t column, std::size_t row) const {
    const table::ColumnSchema& schema = table_.schema->columns[column];
    if (table_.columns[column].is_null(row)) return "-";
    if (schema.type != ColumnType::text) return number_text(schema, table_.columns[column], row);
    std::string text = labels_[column].at(table_.columns[column].cells[row]);
    if (!is_tree() || schema.name != "name") return text;
    const std::size_t depth = table_["depth"].cells[row];
    if (depth > deepest_indent) text = fmt::format("[{}] {}", depth, text);
    return std::string(2 * (std::min(depth, deepest_indent) - 1), ' ') + text;
  }

  /// The heaviest rows, with the callers of each.
  [[nodiscard]] std::vector<std::size_t> top_of_tree(std::size_t begin, std::size_t end, std::size_t most) const {
    const table::Cells& weights = table_[table_.schema->weight];
    const table::Cells& parents = table_["parent"];
    const auto weight = [&](std::size_t row) { return std::abs(static_cast<double>(weights.integer(row))); };
    std::vector<std::size_t> heaviest(end - begin);
    std::iota(heaviest.begin(), heaviest.end(), begin);
    std::partial_sort(heaviest.begin(), heaviest.begin() + static_cast<std::ptrdiff_t>(most), heaviest.end(),
                      [&](std::size_t a, std::size_t b) { return std::pair(weight(b), a) < std::pair(weight(a), b); });
    std::vector<bool> taken(end - begin);
    std::vector<std::size_t> rows;
    for (std::size_t place = 0; rows.size() < most; ++place) {
      for (std::size_t row = heaviest[place]; !taken[row - begin];
           row = parents.is_null(row) ? row : parents.cells[row]) {
        taken[row - begin] = true;
        rows.push_back(row);
      }
    }
    std::sort(rows.begin(), rows.end());
    return rows;
  }

  void add_section(std::size_t begin, std::size_t end) {
    const std::size_t usual = !section_columns_.empty() ? rows_of_a_section
                              : is_tree()               ? rows_of_a_tree
                                                        : rows_of_a_list;
    const std::size_t most = everything_ ? end - begin : std::min(end - begin, top_.value_or(usual));
    std::vector<std::size_t> rows(most);
    std::iota(rows.begin(), rows.end(), begin);
    if (is_tree()) rows = top_of_tree(begin, end, most);

    std::string heading;
    for (const std::size_t column : section_columns_) {
      const table::ColumnSchema& schema = table_.schema->columns[column];
      if (table_.columns[column].is_null(begin)) continue;
      heading += heading.empty() ? "\n" : ", ";
      heading += (schema.type == ColumnType::text ? "" : heading_of(schema.name) + " ") + cell_text(column, begin);
    }
    for (const std::size_t row : rows) {
      Line& line = lines_.emplace_back();
      if (row == rows.front() && !heading.empty()) line.before = heading + ":\n";
      for (const std::size_t column : columns_) line.cells.push_back(cell_text(column, row));
    }
    shown_ += rows.size();
  }

  [[nodiscard]] bool is_text(std::size_t column) const {
    return table_.schema->columns[column].type == ColumnType::text;
  }

  std::string transposed() {
    for (const std::size_t column : columns_) {
      Line& line = lines_.emplace_back(Line{{heading_of(table_.schema->columns[column].name)}, ""});
      for (std::size_t row = 0; row < table_.rows(); ++row) line.cells.push_back(cell_text(column, row));
    }
    return aligned([](std::size_t place) { return place == 0; });
  }

  /// The last cell is not broken into lines, so that it can be copied.
  std::string paragraphs() {
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      std::string heading = cell_text(columns_[0], row);
      std::string gap = row > 0 ? "\n" : "";
      for (const std::size_t column : std::span(columns_).subspan(1)) {
        const std::size_t width = column == columns_.back() ? SIZE_MAX : paragraph_width;
        for (std::string& line : wrapped(base::printable(table_.text(column, row)), width))
          lines_.push_back({{std::exchange(heading, ""), std::move(line)}, std::exchange(gap, "")});
      }
    }
    return aligned([](std::size_t /*place*/) { return true; });
  }

  template <class IsToTheLeft>
  [[nodiscard]] std::string aligned(IsToTheLeft is_to_the_left) const {
    std::vector<std::size_t> widths(lines_.empty() ? 0 : lines_[0].cells.size());
    for (const Line& line : lines_) {
      for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], characters_in(line.cells[i]));
    }
    std::string text;
    for (const Line& line : lines_) {
      text += line.before;
      for (std::size_t i = 0; i < widths.size(); ++i) {
        const bool last = i + 1 == widths.size();
        const std::string padding(widths[i] - characters_in(line.cells[i]), ' ');
        text += is_to_the_left(i) ? line.cells[i] + (last ? "" : padding) : padding + line.cells[i];
        text += last ? "\n" : "  ";
      }
    }
    return text;
  }

  const table::Batch& table_;
  std::optional<std::size_t> top_;
  bool everything_;
  std::vector<std::unordered_map<std::uint64_t, std::string>> labels_;  ///< By column.
  std::vector<std::size_t> columns_;
  std::vector<std::size_t> section_columns_;
  std::vector<Line> lines_;
  std::size_t shown_ = 0;
};

}  // namespace

std::string text_table(const table::Batch& table, std::optional<std::size_t> top) {
  return TextTable(table, top).text();
}

}  // namespace otfmill::output
