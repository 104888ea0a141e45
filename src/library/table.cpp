#include "otfmill/table.hpp"

#include "library/table_rows.hpp"
#include "otfmill/error.hpp"

namespace otfmill {
namespace {

[[noreturn]] void refuse_cell(const Column& column, const char* wanted) {
  throw UsageError("the column '" + std::string(column.name()) + "' holds no " + wanted);
}

template <class Number>
std::span<const Number> cells_as(const table::Cells& column) {
  return {reinterpret_cast<const Number*>(column.cells.data()), column.cells.size()};
}

}  // namespace

std::string_view Column::name() const { return batch_->schema->columns[index_].name; }

ColumnType Column::type() const { return batch_->schema->columns[index_].type; }

bool Column::is_null(std::size_t row) const { return batch_->columns[index_].is_null(row); }

std::span<const std::int64_t> Column::integers() const {
  if (type() == ColumnType::float64 || type() == ColumnType::text) refuse_cell(*this, "integers");
  return cells_as<std::int64_t>(batch_->columns[index_]);
}

std::span<const double> Column::reals() const {
  if (type() != ColumnType::float64) refuse_cell(*this, "floating-point numbers");
  return cells_as<double>(batch_->columns[index_]);
}

std::int64_t Column::integer(std::size_t row) const { return integers()[row]; }

double Column::real(std::size_t row) const {
  const table::Cells& cells = batch_->columns[index_];
  if (type() == ColumnType::text) refuse_cell(*this, "numbers");
  if (type() == ColumnType::float64) return cells.real(row);
  return type() == ColumnType::uint64 ? static_cast<double>(cells.cells[row]) : static_cast<double>(cells.integer(row));
}

std::string_view Column::text(std::size_t row) const {
  if (type() != ColumnType::text) refuse_cell(*this, "text");
  return is_null(row) ? std::string_view() : batch_->text(index_, row);
}

bool Column::is_list() const { return batch_->schema->columns[index_].list; }

std::size_t Column::list_begin(std::size_t row) const {
  return is_list() ? batch_->columns[index_].list_begin(row) : row;
}

std::size_t Table::rows() const { return batch_->rows(); }

std::size_t Table::columns() const { return batch_->columns.size(); }

Column Table::column(std::size_t index) const {
  if (index >= columns())
    throw UsageError("the table '" + batch_->schema->name + "' has no column " + std::to_string(index));
  return {*batch_, index};
}

Column Table::column(std::string_view name) const { return {*batch_, batch_->schema->index_of(name)}; }

}  // namespace otfmill
