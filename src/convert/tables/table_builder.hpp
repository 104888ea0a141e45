#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "convert/tables/record_columns.hpp"
#include "convert/tables/table_set.hpp"
#include "scan/piece.hpp"

namespace otfmill::conversion {

/// Turns pieces into the rows of the chosen tables, as far as the filter keeps them. Not thread-safe: use one per
/// thread.
class TableBuilder {
 public:
  /// `take` gets each batch that is full or flushed. It may move the batch's columns out.
  TableBuilder(const scan::Scanner& scanner, std::span<const ChosenTable> tables,
               std::function<void(table::Batch&)> take);

  /// As `scan::Worker::in_order`, before `add` gets the same piece.
  void follow(const scan::Piece& piece);
  void add(const scan::Piece& piece);
  void flush();

 private:
  struct Open {
    Open(const trace::Archive& archive, const ChosenTable& table)
        : batch(table.schema), cells(archive, batch), type(table.kind->type) {}

    table::Batch batch;
    CellWriter cells;
    const format::RecordType* type;
  };

  struct Joined {
    Open* table;
    JoinRows join;
    table::Batch of_piece;
  };

  template <class AddRows>
  void add_in_slices(Open& table, std::size_t rows, AddRows add_rows);
  void add_events(const scan::Piece& piece);
  void add_attributes(const scan::Piece& piece);

  void hand_over(Open& table);

  const trace::Archive& archive_;
  const trace::Filter& filter_;
  std::function<void(table::Batch&)> take_;
  std::vector<std::unique_ptr<Open>> tables_;
  Open* calls_ = nullptr;
  Open* metrics_ = nullptr;
  Open* attributes_ = nullptr;
  Open* call_counters_ = nullptr;
  CallCounters* counters_ = nullptr;
  std::vector<CallCounterRow> counter_rows_;
  std::vector<Joined> joined_;
  std::array<Open*, 256> events_{};  ///< By code.
  scan::Calls kept_calls_;
  table::Buffer<scan::Sample> kept_samples_;
  table::Buffer<std::uint32_t> kept_rows_;
};

}  // namespace otfmill::conversion
