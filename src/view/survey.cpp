#include "view/survey.hpp"

#include <atomic>

#include "analysis/energy/sensors.hpp"
#include "base/threads.hpp"

namespace otfmill::view {
namespace {

/// The calls and the slices of a piece that has frames.
std::pair<std::uint64_t, std::uint64_t> count_kept(const scan::Owners& owners, const trace::Filter& filter) {
  const trace::Window window = filter.window;
  if (filter.regions.is_whole() && window.contains(owners.frames[0].begin) && window.contains(owners.frames[0].end))
    return {std::ranges::count(owners.kinds, scan::Frame::Kind::call), owners.frames.size() - 1 - owners.inherited};
  std::uint64_t calls = 0;
  std::uint64_t slices = 0;
  for (std::size_t index = 1; index < owners.frames.size(); ++index) {
    const scan::Frame& frame = owners.frames[index];
    if (!window.overlaps(frame.begin, frame.end) || !filter.regions.keeps(frame.region)) continue;
    calls += owners.counts_as_call(index, window) ? 1 : 0;
    slices += index > owners.inherited || frame.begin < window.from ? 1 : 0;
  }
  return {calls, slices};
}

}  // namespace

trace::Window Series::around(trace::Window window) const {
  std::optional<std::int64_t> before;
  std::optional<std::int64_t> after;
  for (const trace::Window& chunk : chunks) {
    for (const std::int64_t time : {chunk.from, chunk.to}) {
      if (time < window.from) before = time;
      if (time > window.to && !after) after = time;
    }
  }
  return {before.value_or(window.from), after.value_or(window.to)};
}

Survey::Survey(const scan::Scanner& scanner, bool with_energy)
    : Consumer({{.samples = true, .owners = scan::OwnerDetail::frames}}),
      archive_(scanner.archive()),
      filter_(scanner.filter()),
      threads_(scanner.threads()),
      states_(archive_.locations().size()) {
  for (std::uint32_t member = 0; with_energy && member < archive_.members().defined().size(); ++member) {
    const auto type = analysis::sensor_type(archive_, member);
    energy_types_.push_back(type && !analysis::is_power(type->kind) ? type : std::nullopt);
  }
}

void Survey::in_order(const scan::Piece& piece) {
  LocationSurvey& location = states_[piece.location->index];
  if (!piece.owners.frames.empty())
    trace::widen(location.span, {piece.owners.frames[0].begin, piece.owners.frames[0].end});
  location.long_frames.add(piece);
  for (const scan::Sample& sample : piece.samples) {
    if (filter_.members.keeps(sample.member)) add_sample(piece, sample, location);
  }
}

void Survey::add_sample(const scan::Piece& piece, const scan::Sample& sample, LocationSurvey& location) const {
  const double value = sample.value().to_double();
  const std::int64_t time = piece.times[sample.event];
  auto series = location.series.begin() + static_cast<std::ptrdiff_t>(location.place_of(sample));
  if (series == location.series.end() || series->key != Series::key_of(sample)) {
    series = location.series.insert(
        series, Series{.key = Series::key_of(sample), .member = sample.member, .last_value = value});
  }
  series->rises |= value > series->last_value;
  series->falls |= value < series->last_value;
  series->in_window |= filter_.window.contains(time);
  series->last_value = value;
  if (series->chunks.empty() || series->last_chunk != piece.chunk) series->chunks.push_back({time, time});
  series->chunks.back().to = time;
  series->last_chunk = piece.chunk;
  if (sample.member < energy_types_.size() && energy_types_[sample.member])
    series->readings.push_back({time, analysis::reading_of(sample.value())});
}

void Survey::process(const scan::Piece& piece) {
  if (piece.owners.frames.empty()) return;
  const auto [own_calls, own_slices] = count_kept(piece.owners, filter_);
  std::atomic_ref(states_[piece.location->index].calls).fetch_add(own_calls, std::memory_order_relaxed);
  std::atomic_ref(states_[piece.location->index].slices).fetch_add(own_slices, std::memory_order_relaxed);
}

void Survey::finish() {
  base::parallel_for(states_.size(), threads_, [&](std::size_t location, unsigned /*thread*/) {
    for (Series& series : states_[location].series) {
      if (series.readings.empty()) continue;
      const std::string& name = archive_.members().name(series.member);
      const auto type = analysis::type_by_readings(*energy_types_[series.member], name, series.readings);
      series.energy.emplace(type, std::move(series.readings));
    }
  });
  std::optional<trace::Window> all;
  for (const LocationSurvey& location : states_) {
    calls += location.calls;
    slices += location.slices;
    if (location.span) trace::widen(all, *location.span);
  }
  if (!all) return;
  events = *all;
  span = events.within(filter_.window);
}

}  // namespace otfmill::view
