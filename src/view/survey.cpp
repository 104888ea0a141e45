#include "view/survey.hpp"

#include <atomic>

namespace otfmill::view {

Survey::Survey(const scan::Scanner& scanner)
    : PerLocation(scanner.archive(),
                  {{.window = scanner.filter().window, .samples = true, .owners = scan::OwnerDetail::frames}}),
      filter_(scanner.filter()) {}

void Survey::in_order(const scan::Piece& piece) {
  LocationSurvey& location = state_of(piece);
  if (!piece.owners.frames.empty())
    trace::widen(location.span, {piece.owners.frames[0].begin, piece.owners.frames[0].end});
  for (const scan::Sample& sample : piece.samples) {
    if (!piece.is_kept(filter_, sample)) continue;
    const double value = sample.value().to_double();
    auto series = location.series.begin() + static_cast<std::ptrdiff_t>(location.place_of(sample));
    if (series == location.series.end() || series->key != Series::key_of(sample)) {
      series = location.series.insert(
          series, Series{.key = Series::key_of(sample), .member = sample.member, .last_value = value});
    }
    series->rises |= value > series->last_value;
    series->falls |= value < series->last_value;
    series->last_value = value;
  }
}

void Survey::process(const scan::Piece& piece) {
  const scan::Owners& owners = piece.owners;
  std::uint64_t own_calls = 0;
  std::uint64_t own_slices = 0;
  for (std::size_t index = 1; index < owners.frames.size(); ++index) {
    const scan::Frame& frame = owners.frames[index];
    if (!filter_.window.overlaps(frame.begin, frame.end) || !filter_.regions.keeps(frame.region)) continue;
    own_calls += owners.counts_as_call(index, filter_.window) ? 1 : 0;
    own_slices += index > owners.inherited || frame.begin < filter_.window.from ? 1 : 0;
  }
  std::atomic_ref(state_of(piece).calls).fetch_add(own_calls, std::memory_order_relaxed);
  std::atomic_ref(state_of(piece).slices).fetch_add(own_slices, std::memory_order_relaxed);
}

void Survey::finish() {
  std::optional<trace::Window> all;
  for (const LocationSurvey& location : states()) {
    calls += location.calls;
    slices += location.slices;
    if (location.span) trace::widen(all, *location.span);
  }
  if (!all) return;
  events = *all;
  span = events.within(filter_.window);
}

}  // namespace otfmill::view
