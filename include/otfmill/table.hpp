#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace otfmill {

namespace detail {
struct Batch;
}

enum class ColumnType : std::uint8_t { int32, int64, uint32, uint64, float64, text };

/// A view of one column, valid while its `Table` is. Rows are not bounds-checked.
class Column {
 public:
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] ColumnType type() const;
  [[nodiscard]] bool is_null(std::size_t row) const;

  /// A cell of an integer column. A `uint64` beyond the signed range wraps round.
  [[nodiscard]] std::int64_t integer(std::size_t row) const;
  /// A cell of any column of numbers.
  [[nodiscard]] double real(std::size_t row) const;
  [[nodiscard]] std::string_view text(std::size_t row) const;

  /// All cells of a column of integers, of whatever width, or of `float64`. What a null holds is not defined.
  [[nodiscard]] std::span<const std::int64_t> integers() const;
  [[nodiscard]] std::span<const double> reals() const;

  /// In a column of lists, row `r` has the cells from `list_begin(r)` up to `list_begin(r + 1)`.
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] std::size_t list_begin(std::size_t row) const;

 private:
  friend class Table;
  Column(const detail::Batch& batch, std::size_t index) : batch_(&batch), index_(index) {}

  const detail::Batch* batch_;
  std::size_t index_;
};

/// Rows in memory, column by column: an analysis's result, or one batch of a larger table. Copies share them.
class Table {
 public:
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t columns() const;
  /// These throw `UsageError` if there is no such column.
  [[nodiscard]] Column column(std::size_t index) const;
  [[nodiscard]] Column column(std::string_view name) const;

  /// Of an analysis: what salvaging lost, a count of the anomalies, and what was assumed or left out.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// Not part of the supported API.
  explicit Table(std::shared_ptr<const detail::Batch> batch, std::vector<std::string> notes = {})
      : batch_(std::move(batch)), notes_(std::move(notes)) {}
  /// Not part of the supported API.
  [[nodiscard]] const std::shared_ptr<const detail::Batch>& internal() const { return batch_; }

 private:
  std::shared_ptr<const detail::Batch> batch_;
  std::vector<std::string> notes_;
};

}  // namespace otfmill
