#include "jobs/cut/location_cutter.hpp"

#include <algorithm>

#include "analysis/energy/sensor_kinds.hpp"

namespace otfmill::jobs {
namespace {

/// Of a sensor, on each side of the window. One would do, unless it is a failed reading, which only its neighbours
/// show.
constexpr std::size_t samples_beside = 3;

MetricId metric_of(const scan::EventData& sample) { return {static_cast<std::uint32_t>(sample.record.fields[0])}; }

bool begins_collective(const HeldEvent& held) {
  return detail::holds<event::MpiCollectiveBegin>(held.record) || detail::holds<event::RmaCollectiveBegin>(held.record);
}

}  // namespace

CutFrame::CutFrame(const trace::Archive& archive, const trace::Filter& filter, trace::Window span)
    : archive(archive),
      filter(filter),
      start(archive.clock().first_tick_at(filter.window.from)),
      meets_the_run(filter.window.overlaps(span.from, span.to)),
      sensor_members_(archive.members().defined().size()) {
  if (filter.window.to != trace::Window{}.to) end = archive.clock().last_tick_at(std::min(filter.window.to, span.to));
  for (const auto& metric : archive.definitions().all<definition::MetricClass>()) {
    for (const std::uint32_t member : archive.members().of(metric.metric)) {
      if (member < sensor_members_.size() &&
          (metric.metric_occurrence == MetricOccurrence::asynchronous || analysis::sensor_type(archive, member)))
        sensor_members_[member] = true;
    }
  }
}

bool CutFrame::keeps_metric(MetricId metric) const {
  return filter.members.is_whole() || std::ranges::any_of(archive.members().of(metric), [&](std::uint32_t member) {
           return filter.members.keeps(member);
         });
}

bool CutFrame::is_sensor(MetricId metric) const {
  return std::ranges::any_of(archive.members().of(metric), [&](std::uint32_t member) {
    return member < sensor_members_.size() && sensor_members_[member];
  });
}

LocationCutter::LocationCutter(const CutFrame& frame, std::span<const std::uint64_t> exceptions,
                               format::ChunkWriter out)
    : frame_(frame),
      exceptions_(exceptions),
      out_(frame.archive, std::move(out)),
      sides_(frame.filter.window),
      calls_(frame.archive, frame.filter.regions) {}

void LocationCutter::add(const scan::Piece& piece) {
  for (const std::uint8_t code : piece.codes.first(piece.size())) ++seen_[code];
  sides_.follow(piece);
  if (side_ == Side::after && !has_more_to_find(piece)) return;
  if (piece.follows_gap && side_ != Side::after) {
    if (side_ == Side::inside) calls_.leave_all(out_, now_);
    calls_.clear();
  }
  calls_.begin(piece);
  // A wild time would lie outside the window.
  const bool mends_times = !frame_.filter.window.is_whole() && piece.findings.count(trace::Anomaly::wild_time) > 0;
  const trace::Clock& clock = frame_.archive.clock();
  scan::PieceEvents events(piece);
  while (const scan::EventData* const event = events.next()) {
    const Side side = sides_.of(event->position - piece.first_event);
    if (side != Side::before && side_ == Side::before) enter_window(true);
    if (side == Side::after && side_ == Side::inside) leave_window();
    if (side == Side::before) add_before(*event);
    if (side == Side::after) add_after(*event);
    if (side != Side::inside) continue;
    const bool is_wild = mends_times && clock.nanoseconds(event->ticks) != event->time_ns;
    add_inside(*event, is_wild ? std::max(now_, clock.first_tick_at(event->time_ns)) : event->ticks);
  }
}

bool LocationCutter::has_more_to_find(const scan::Piece& piece) const {
  if (!exceptions_.empty() && exceptions_.front() < piece.first_event + piece.size()) return true;
  return std::ranges::any_of(awaits_sample_, [](const auto& metric) { return metric.second > 0; });
}

bool LocationCutter::is_exception(const scan::EventData& event) {
  while (!exceptions_.empty() && exceptions_.front() < event.position) exceptions_ = exceptions_.subspan(1);
  return !exceptions_.empty() && exceptions_.front() == event.position;
}

void LocationCutter::add_before(const scan::EventData& event) {
  calls_.follow(event);
  out_.skip(event);
  if (is_exception(event)) moved_.push_back({event.record, event.attributes});
  if (detail::holds<event::Metric>(event.record)) {
    std::deque<scan::EventData>& samples = last_samples_[event.record.fields[0]];
    if (samples.size() == (frame_.is_sensor(metric_of(event)) ? samples_beside : 1)) samples.pop_front();
    samples.push_back(event);
  }
  if (detail::holds<event::BufferFlush>(event.record) && Ticks{event.record.fields[0]} > frame_.start)
    flush_ = {event.record, event.attributes};
}

void LocationCutter::add_inside(const scan::EventData& event, Ticks time) {
  now_ = time;
  bool kept = calls_.follow(event) && !is_exception(event);
  for (const HeldEvent& leave : calls_.owed_leaves()) out_.insert(leave, time);
  if (detail::holds<event::Metric>(event.record)) {
    kept = frame_.keeps_metric(metric_of(event));
    if (kept && frame_.end && !awaits_sample_.contains(event.record.fields[0]))
      awaits_sample_[event.record.fields[0]] = frame_.is_sensor(metric_of(event)) ? samples_beside : 0;
  }
  kept ? out_.copy(event, time) : out_.skip(event);
}

void LocationCutter::add_after(const scan::EventData& event) {
  if (is_exception(event)) moved_.push_back({event.record, event.attributes});
  if (!detail::holds<event::Metric>(event.record)) return;
  const auto metric = awaits_sample_.find(event.record.fields[0]);
  if (metric == awaits_sample_.end() || metric->second == 0) return;
  --metric->second;
  next_samples_.push_back(event);
}

// A moved request stands outside all calls, since any call that is open at the edge is not the one that posted it.
void LocationCutter::enter_window(bool thread_goes_on) {
  side_ = Side::inside;
  std::vector<const scan::EventData*> samples;
  for (const auto& [metric, latest] : last_samples_) {
    if (!frame_.meets_the_run || !frame_.keeps_metric(metric_of(latest.back()))) continue;
    for (const scan::EventData& sample : latest) samples.push_back(&sample);
  }
  std::ranges::sort(samples, {}, &scan::EventData::position);
  const auto counters =
      std::ranges::stable_partition(samples, [&](const auto* sample) { return frame_.is_sensor(metric_of(*sample)); });
  for (const scan::EventData* sample : std::span(samples.begin(), counters.begin())) {
    if (thread_goes_on) out_.copy(*sample, sample->ticks);
    awaits_sample_[sample->record.fields[0]] = samples_beside;
  }
  if (!thread_goes_on && calls_.empty()) return;
  const std::uint64_t events_before = out_.events();
  const auto write = [&](const HeldEvent& held) { out_.insert(held, frame_.start); };
  const auto in_calls = std::ranges::stable_partition(moved_, std::not_fn(begins_collective));
  std::for_each(moved_.begin(), in_calls.begin(), write);
  for (const scan::EventData* sample : counters) write({sample->record, sample->attributes});
  calls_.enter_all(out_, frame_.start);
  std::ranges::for_each(in_calls, write);
  if (flush_) write(*flush_);
  moved_.clear();
  if (out_.events() > events_before) now_ = frame_.start;
}

void LocationCutter::leave_window() {
  side_ = Side::after;
  if (!frame_.end) return;
  now_ = std::max(now_, *frame_.end);
  calls_.leave_all(out_, now_);
}

CutLocation LocationCutter::finish() {
  if (side_ == Side::before) enter_window(false);
  if (side_ == Side::inside) leave_window();
  for (const HeldEvent& held : moved_) out_.insert(held, now_);
  for (const scan::EventData& sample : next_samples_) out_.copy(sample, std::max(now_, sample.ticks));
  out_.finish();
  CutLocation result{out_.events(), out_.latest_time(), {}};
  for (std::size_t code = 0; code < seen_.size(); ++code) result.incomplete[code] = out_.copied()[code] < seen_[code];
  return result;
}

}  // namespace otfmill::jobs
