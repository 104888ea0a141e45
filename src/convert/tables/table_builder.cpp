#include "convert/tables/table_builder.hpp"

#include <algorithm>
#include <numeric>

#include "convert/tables/call_rows.hpp"
#include "convert/tables/event_rows.hpp"
#include "convert/tables/metric_rows.hpp"

namespace otfmill::conversion {

TableBuilder::TableBuilder(const scan::Scanner& scanner, std::span<const ChosenTable> tables,
                           std::function<void(table::Batch&)> take)
    : archive_(scanner.archive()), filter_(scanner.filter()), take_(std::move(take)) {
  for (const ChosenTable& table : tables) {
    if (!table.kind->comes_from_scan()) continue;
    Open* const open = tables_.emplace_back(std::make_unique<Open>(archive_, table)).get();
    if (table.kind->source == Source::calls) calls_ = open;
    if (table.kind->source == Source::metrics) metrics_ = open;
    if (table.kind->source == Source::attribute_values) attributes_ = open;
    if (table.kind->source == Source::joined) joined_.push_back({open, table.join, table::Batch(table.schema)});
    if (table.kind->source == Source::events) events_[table.kind->type->code] = open;
    if (table.kind->source != Source::call_counters) continue;
    call_counters_ = open;
    counters_ = table.counters;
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

void TableBuilder::follow(const scan::Piece& piece) {
  if (counters_ != nullptr) counters_->follow(piece, counter_rows_);
  for (Joined& joined : joined_) joined.join(piece, joined.of_piece);
}

void TableBuilder::add(const scan::Piece& piece) {
  for (Joined& joined : joined_) {
    add_in_slices(*joined.table, joined.of_piece.rows(), [&](std::size_t begin, std::size_t end) {
      joined.table->batch.append(joined.of_piece, begin, end - begin);
    });
    joined.of_piece.clear();
  }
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
  if (call_counters_ != nullptr) {
    add_in_slices(*call_counters_, counter_rows_.size(), [&](std::size_t begin, std::size_t end) {
      add_call_counter_rows(*piece.location, {counter_rows_.data() + begin, end - begin}, call_counters_->batch);
    });
  }
  add_events(piece);
  if (attributes_ != nullptr) add_attributes(piece);
}

void TableBuilder::add_events(const scan::Piece& piece) {
  for (const EventKind kind : piece.others.kinds) {
    Open* const table = events_[static_cast<std::size_t>(kind)];
    if (table == nullptr) continue;
    const std::span<const std::uint32_t> events = piece.others.of(kind).events;
    kept_rows_.resize(events.size());
    std::iota(kept_rows_.begin(), kept_rows_.end(), 0);
    const auto is_dropped = [&](std::uint32_t row) { return !piece.is_kept(filter_, events[row]); };
    if (!filter_.window.is_whole() || !filter_.regions.is_whole())
      kept_rows_.end_at(std::remove_if(kept_rows_.begin(), kept_rows_.end(), is_dropped));
    add_in_slices(*table, kept_rows_.size(), [&](std::size_t begin, std::size_t end) {
      add_event_rows(archive_, piece, *table->type, {kept_rows_.data() + begin, end - begin}, table->batch,
                     table->cells);
    });
  }
}

void TableBuilder::add_attributes(const scan::Piece& piece) {
  std::span<const scan::EventAttribute> attributes = piece.attributes;
  std::vector<scan::EventAttribute> kept;
  if (!filter_.window.is_whole() || !filter_.regions.is_whole()) {
    std::copy_if(attributes.begin(), attributes.end(), std::back_inserter(kept),
                 [&](const scan::EventAttribute& attribute) { return piece.is_kept(filter_, attribute.event); });
    attributes = kept;
  }
  add_in_slices(*attributes_, attributes.size(), [&](std::size_t begin, std::size_t end) {
    add_attribute_rows(piece, attributes.subspan(begin, end - begin), attributes_->batch, attributes_->cells);
  });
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
