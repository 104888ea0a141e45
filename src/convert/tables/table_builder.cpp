#include "convert/tables/table_builder.hpp"

#include <algorithm>

#include "convert/tables/call_rows.hpp"
#include "convert/tables/event_rows.hpp"
#include "convert/tables/metric_rows.hpp"

namespace otfmill::conversion {

TableBuilder::TableBuilder(const scan::ScanPlan& plan, std::span<const ChosenTable> tables,
                           std::function<void(table::Batch&)> take)
    : archive_(plan.archive), filter_(plan.filter), take_(std::move(take)) {
  for (const ChosenTable& table : tables) {
    if (!table.kind->comes_from_scan()) continue;
    Open* const open = tables_.emplace_back(std::make_unique<Open>(archive_, table)).get();
    if (table.kind->source == Source::calls) calls_ = open;
    if (table.kind->source == Source::metrics) metrics_ = open;
    if (table.kind->source == Source::attribute_values) attributes_ = open;
    if (table.kind->source == Source::events) events_[table.kind->type->code] = open;
  }
}

template <class AddRows>
void TableBuilder::add_in_slices(Open& table, std::size_t rows, AddRows add_rows) {
  for (std::size_t begin = 0; begin < rows;) {
    const std::size_t end = std::min(rows, begin + table::batch_rows - table.batch.rows());
    add_rows(begin, end);
    if (table.batch.rows() == table::batch_rows) hand_over(table);
    begin = end;
  }
}

void TableBuilder::add(const scan::Piece& piece) {
  if (calls_ != nullptr) {
    const scan::Calls& calls = select_calls(piece.calls, filter_.regions, filter_.window, kept_calls_);
    add_in_slices(*calls_, calls.size(), [&](std::size_t begin, std::size_t end) {
      add_call_rows(archive_, *piece.location, calls, begin, end, calls_->batch);
    });
  }
  if (metrics_ != nullptr) {
    const auto samples = select_samples(piece, filter_.members, filter_.window, kept_samples_);
    add_in_slices(*metrics_, samples.size(), [&](std::size_t begin, std::size_t end) {
      add_metric_rows(archive_, piece, samples.subspan(begin, end - begin), metrics_->batch);
    });
  }
  add_events(piece);
  if (attributes_ != nullptr) add_attributes(piece);
}

bool TableBuilder::keeps(const scan::Piece& piece, std::uint32_t event) const {
  return filter_.window.contains(piece.times[event]) &&
         (piece.steps[event] == 0 || filter_.regions.keeps(piece.regions[event]));
}

void TableBuilder::add_events(const scan::Piece& piece) {
  for (const scan::OtherEvent& other : piece.others) {
    Open* const table = events_[static_cast<std::size_t>(other.kind)];
    if (table == nullptr || !keeps(piece, other.event)) continue;
    piece.load(*table->type, other, record_);
    add_event_row(archive_, piece, other.event, *table->type, record_, table->cells);
    if (table->batch.rows() == table::batch_rows) hand_over(*table);
  }
}

void TableBuilder::add_attributes(const scan::Piece& piece) {
  for (const scan::EventAttribute& attribute : piece.attributes) {
    if (!keeps(piece, attribute.event)) continue;
    add_attribute_row(piece, attribute, attributes_->cells);
    if (attributes_->batch.rows() == table::batch_rows) hand_over(*attributes_);
  }
}

void TableBuilder::flush() {
  for (const auto& table : tables_) {
    if (table->batch.rows() > 0) hand_over(*table);
  }
}

void TableBuilder::hand_over(Open& table) {
  take_(table.batch);
  table.batch.columns.resize(table.batch.schema->columns.size());
  table.batch.clear();
}

}  // namespace otfmill::conversion
