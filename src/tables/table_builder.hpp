#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tables/record_columns.hpp"
#include "tables/table_set.hpp"
#include "trace/piece.hpp"

namespace otfmill::tables {

/// Turns pieces into the rows of the chosen tables, as far as the filter keeps them. One serves one thread.
class TableBuilder {
 public:
  /// `take` gets each batch that is full or flushed. It may move the batch's columns out.
  TableBuilder(const trace::ScanPlan& plan, std::span<const ChosenTable> tables, std::function<void(Batch&)> take);

  void add(const trace::Piece& piece);
  void flush();

 private:
  struct Open {
    Open(const trace::Archive& archive, const ChosenTable& table)
        : batch(table.schema), cells(archive, batch), type(table.kind->type) {}

    Batch batch;
    CellWriter cells;
    const format::RecordType* type;
  };

  template <class AddRows>
  void add_in_slices(Open& table, std::size_t rows, AddRows add_rows);
  void add_events(const trace::Piece& piece);
  void add_attributes(const trace::Piece& piece);
  [[nodiscard]] bool keeps(const trace::Piece& piece, std::uint32_t event) const;
  void hand_over(Open& table);

  const trace::Archive& archive_;
  const trace::Filter& filter_;
  std::function<void(Batch&)> take_;
  std::vector<std::unique_ptr<Open>> tables_;
  Open* calls_ = nullptr;
  Open* metrics_ = nullptr;
  Open* attributes_ = nullptr;
  std::array<Open*, 256> events_{};  ///< By code.
  trace::Calls kept_calls_;
  Buffer<trace::Sample> kept_samples_;
  format::Record record_;
};

}  // namespace otfmill::tables
