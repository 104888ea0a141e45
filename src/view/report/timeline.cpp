#include "view/report/timeline.hpp"

#include <atomic>
#include <map>
#include <numeric>
#include <tuple>

#include "view/display_order.hpp"

namespace otfmill::view {
namespace {

// Together these keep a summary to a few megabytes.
constexpr std::size_t most_summary_rows = 256;
constexpr std::size_t rows_when_shared = 100;
constexpr std::size_t most_summary_cells = 120'000;
constexpr std::size_t most_summary_bins = 4000;
constexpr std::size_t most_summary_names = 12;

/// Fills `timeline.functions`, and returns each region's place in them. Regions of one name are one function.
std::vector<std::uint32_t> choose_functions(const trace::Regions& regions, const table::Batch& profile,
                                            std::size_t most_names, Timeline& timeline) {
  const std::vector<Paradigm> paradigms = paradigms_by_name(regions);
  std::vector<std::optional<std::size_t>> function_by_name(paradigms.size());
  std::map<Paradigm, std::size_t> rests;
  for (const std::uint64_t name : profile["name"].cells) {
    const std::size_t next = timeline.functions.size();
    const bool has_name = next < most_names;
    function_by_name[name] = has_name ? next : rests.try_emplace(paradigms[name], next).first->second;
    if (function_by_name[name] != next) continue;
    timeline.functions.push_back({has_name ? std::optional((*regions.names())[name]) : std::nullopt, paradigms[name]});
  }
  std::vector<std::uint32_t> function_of(regions.size());
  for (std::size_t region = 0; region < regions.size(); ++region) {
    function_of[region] = function_by_name[regions[region].name].value_or(timeline.functions.size());
  }
  return function_of;
}

/// Neighbours share a row where there are too many. Threads and GPU streams never do.
void choose_rows(std::vector<const trace::Location*> threads, std::size_t most_rows, Timeline& timeline) {
  const std::size_t per_row = threads.size() <= most_rows ? 1 : (threads.size() - 1) / rows_when_shared + 1;
  if (per_row > 1) {
    const auto key = [](const auto* thread) {
      return std::tuple(thread->type, thread->rank.value_or(UINT32_MAX), thread->index);
    };
    std::sort(threads.begin(), threads.end(), [&](const auto* a, const auto* b) { return key(a) < key(b); });
  }
  std::vector<TimelineRow>& rows = timeline.rows;
  for (const trace::Location* thread : threads) {
    const bool fits = !rows.empty() && rows.back().locations.size() < per_row;
    if (!fits || rows.back().locations[0]->type != thread->type) rows.emplace_back();
    rows.back().locations.push_back(thread);
  }
}

void number_rows(Timeline& timeline) {
  std::fill(timeline.row_of.begin(), timeline.row_of.end(), UINT32_MAX);
  for (std::uint32_t row = 0; row < timeline.rows.size(); ++row) {
    for (const trace::Location* thread : timeline.rows[row].locations) timeline.row_of[thread->index] = row;
  }
}

void make_bins(Timeline& timeline) {
  const std::int64_t duration = std::max<std::int64_t>(1, timeline.span.to - timeline.span.from);
  const std::size_t most_bins = std::min(most_summary_bins, most_summary_cells / timeline.rows.size());
  timeline.bin_ns = (duration - 1) / static_cast<std::int64_t>(most_bins) + 1;
  timeline.bins = (duration - 1) / timeline.bin_ns + 1;
  for (TimelineRow& row : timeline.rows) {
    row.self_ns.resize(timeline.bins * timeline.functions.size());
    row.starts.resize(timeline.bins);
  }
}

class CallCollector : public scan::ScanWorker {
 public:
  explicit CallCollector(TimelineReader::Job& job) : job_(job) {}

  void in_order(const scan::Piece& piece) override {
    TimelineRow* const row = job_.row_of(piece);
    const scan::Calls& calls = piece.calls;
    for (std::size_t call = 0; row != nullptr && call < calls.size(); ++call) {
      const std::uint32_t function = job_.function_of.at(calls.region[call]);
      if (function == job_.timeline.functions.size() || !job_.window.overlaps(calls.start[call], calls.end[call]))
        continue;
      row->calls.push_back({calls.event[call], calls.start[call], calls.end[call], function, calls.depth[call]});
    }
  }

 private:
  TimelineReader::Job& job_;
};

/// Gives the time between each two events to the innermost open call. It sums one bin at a time, and then adds that to
/// the row, which other threads may be adding to.
class BinFiller : public scan::ScanWorker {
 public:
  explicit BinFiller(TimelineReader::Job& job)
      : job_(job),
        span_(job.timeline.span),
        outside_(job.timeline.functions.size()),
        sums_(job.timeline.functions.size() + 1) {}

  void in_order(const scan::Piece& piece) override {
    if (piece.size() == 0) return;
    std::int64_t& reached = job_.reached[piece.location->index];
    now_ = piece.first ? piece.times[0] : reached;
    reached = piece.times.back();
  }

  void process(const scan::Piece& piece) override {
    row_ = job_.row_of(piece);
    if (row_ == nullptr || piece.size() == 0 || !span_.overlaps(now_, piece.times.back())) return;
    now_ = within_span(now_);
    enter_bin(std::min<std::size_t>(now_ / job_.timeline.bin_ns, job_.timeline.bins - 1));

    stack_.clear();
    std::uint32_t* const stack = stack_.room(piece.open_before.size() + piece.size() + 2);
    std::size_t depth = 0;
    stack[0] = outside_;
    for (const scan::OpenCall& call : piece.open_before) {
      stack[++depth] = call.event == 0 ? outside_ : job_.function_of[call.region];
    }
    for (std::size_t event = 0; event < piece.size(); ++event) {
      advance(within_span(piece.times[event]), stack[depth]);
      if (piece.steps[event] > 0) {
        stack[++depth] = job_.function_of[piece.regions[event]];
        starts_ += span_.contains(piece.times[event]) ? 1 : 0;
      } else if (piece.steps[event] < 0 && depth > 0) {
        --depth;
      }
    }
    leave_bin();
  }

 private:
  [[nodiscard]] std::int64_t within_span(std::int64_t time) const {
    return std::max<std::int64_t>(0, std::clamp(time, span_.from, span_.to) - span_.from);
  }

  void advance(std::int64_t time, std::uint32_t function) {
    while (time > bin_end_) {
      sums_[function] += bin_end_ - now_;
      now_ = bin_end_;
      leave_bin();
      enter_bin(bin_ + 1);
    }
    sums_[function] += std::max<std::int64_t>(0, time - now_);
    now_ = std::max(now_, time);
  }

  void enter_bin(std::size_t bin) {
    bin_ = bin;
    bin_end_ = bin + 1 == job_.timeline.bins ? INT64_MAX : static_cast<std::int64_t>(bin + 1) * job_.timeline.bin_ns;
  }

  void leave_bin() {
    const auto move = [](std::int64_t& sum, std::int64_t& total) {
      if (sum != 0) std::atomic_ref(total).fetch_add(std::exchange(sum, 0), std::memory_order_relaxed);
    };
    for (std::size_t function = 0; function < outside_; ++function) {
      move(sums_[function], row_->self_ns[bin_ * outside_ + function]);
    }
    move(starts_, row_->starts[bin_]);
  }

  TimelineReader::Job& job_;
  trace::Window span_;
  /// Stands for time outside any call. It is also the number of functions.
  std::uint32_t outside_;
  std::vector<std::int64_t> sums_;
  format::Buffer<std::uint32_t> stack_;
  TimelineRow* row_ = nullptr;
  std::int64_t starts_ = 0;
  std::int64_t now_ = 0;
  std::size_t bin_ = 0;
  std::int64_t bin_end_ = 0;
};

}  // namespace

TimelineReader::TimelineReader(const scan::ScanPlan& plan, const table::Batch& profile,
                               const std::vector<std::optional<trace::Window>>& spans)
    : job_{.window = plan.filter.window, .reached = std::vector<std::int64_t>(spans.size())} {
  Timeline& timeline = job_.timeline;
  timeline.row_of.assign(spans.size(), UINT32_MAX);
  std::vector<const trace::Location*> threads;
  trace::Window events{INT64_MAX, INT64_MIN};
  for (const trace::Location* location : in_display_order(plan.archive.locations())) {
    const std::optional<trace::Window>& span = spans[location->index];
    if (!span || plan.filter.locations[location->index] == 0) continue;
    threads.push_back(location);
    events = {std::min(events.from, span->from), std::max(events.to, span->to)};
  }
  if (threads.empty()) return;
  timeline.span = span_within(events, job_.window);

  const auto& calls = profile["calls"].cells;
  const bool every_call = threads.size() <= most_timeline_threads &&
                          std::accumulate(calls.begin(), calls.end(), std::uint64_t{0}) <= most_timeline_calls;
  choose_rows(std::move(threads), every_call ? most_timeline_threads : most_summary_rows, timeline);
  number_rows(timeline);
  job_.function_of =
      choose_functions(plan.archive.regions(), profile, every_call ? SIZE_MAX : most_summary_names, timeline);
  if (!every_call) make_bins(timeline);
}

std::unique_ptr<scan::ScanWorker> TimelineReader::make_worker() {
  if (job_.timeline.bins == 0) return std::make_unique<CallCollector>(job_);
  return std::make_unique<BinFiller>(job_);
}

Timeline TimelineReader::finish(const Survey& found) && {
  Timeline& timeline = job_.timeline;
  const auto has_calls = [&](const trace::Location* thread) { return found.locations[thread->index].calls != 0; };
  std::erase_if(timeline.rows, [&](const TimelineRow& row) {
    return std::none_of(row.locations.begin(), row.locations.end(), has_calls);
  });
  number_rows(timeline);
  for (TimelineRow& row : timeline.rows) {
    std::sort(row.calls.begin(), row.calls.end(), [](const auto& a, const auto& b) { return a.event < b.event; });
  }
  return std::move(timeline);
}

}  // namespace otfmill::view
