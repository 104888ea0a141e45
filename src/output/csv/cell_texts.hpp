#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "format/copy.hpp"
#include "output/csv/csv_text.hpp"
#include "output/file_format.hpp"

namespace otfmill::output {

/// A dictionary's texts as CSV cells, each made once.
class CellTexts {
  struct Cell {
    std::size_t offset = 0;
    std::size_t size = 0;  ///< 0 until it is made.
  };

 public:
  CellTexts(std::shared_ptr<base::Dictionary> dictionary, bool always_quoted, bool raw)
      : dictionary_(std::move(dictionary)), always_quoted_(always_quoted), raw_(raw) {}

  /// Makes the cells that the column may need.
  void make(const table::Cells& column) {
    const std::size_t texts = dictionary_->size();
    if (made_ == texts) return;
    cells_.resize(texts);
    // Making all of a small dictionary spares the look at each row.
    const bool all = texts <= column.cells.size();
    for (std::size_t i = 0; i < (all ? texts : column.cells.size()); ++i) {
      if (all || !column.is_null(i)) make(all ? i : column.cells[i]);
    }
  }

  [[nodiscard]] std::size_t longest() const { return longest_; }

  /// A function `(to, code)` that copies a cell in steps and returns its end. It lasts until the next `make`.
  [[nodiscard]] auto writer() const {
    return [cells = cells_.data(), pool = pool_.data()](unsigned char* to, std::size_t code) {
      return format::copy_in_steps(pool + cells[code].offset, cells[code].size, to);
    };
  }

 private:
  void make(std::size_t code) {
    if (cells_[code].size != 0) return;
    const std::string text = csv_cell((*dictionary_)[code], always_quoted_, raw_);
    cells_[code] = {pool_.size(), text.size()};
    append_text(pool_, text);
    pool_.room(format::copy_step);
    longest_ = std::max(longest_, text.size());
    ++made_;
  }

  std::shared_ptr<base::Dictionary> dictionary_;
  bool always_quoted_;
  bool raw_;
  std::vector<Cell> cells_;
  std::size_t made_ = 0;
  std::size_t longest_ = 0;
  Bytes pool_;
};

}  // namespace otfmill::output
