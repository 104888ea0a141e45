#include "view/report/timeline.hpp"

#include <atomic>
#include <map>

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
std::vector<std::uint32_t> choose_functions(const trace::Regions& regions, const Survey& found, std::size_t most_names,
                                            Timeline& timeline) {
  const std::vector<std::int64_t> self = found.tree.self_ns();
  const std::vector<Paradigm> paradigms = paradigms_by_name(regions);
  std::vector<std::optional<std::int64_t>> self_by_name(paradigms.size());
  for (std::size_t node = 0; node < self.size(); ++node) {
    std::optional<std::int64_t>& sum = self_by_name[found.tree.name(node)];
    if (found.tree.sums(node).calls != 0) sum = sum.value_or(0) + self[node];
  }
  std::vector<std::uint32_t> used;
  for (std::uint32_t name = 0; name < self_by_name.size(); ++name) {
    if (self_by_name[name]) used.push_back(name);
  }
  std::stable_sort(used.begin(), used.end(), [&](auto a, auto b) { return self_by_name[a] > self_by_name[b]; });

  std::vector<std::uint32_t> function_by_name(paradigms.size());
  std::map<Paradigm, std::size_t> rests;
  for (const std::uint32_t name : used) {
    const std::size_t next = timeline.functions.size();
    const bool has_name = next < most_names;
    function_by_name[name] = has_name ? next : rests.try_emplace(paradigms[name], next).first->second;
    if (function_by_name[name] != next) continue;
    timeline.functions.push_back({has_name ? std::optional((*regions.names())[name]) : std::nullopt, paradigms[name]});
  }
  std::vector<std::uint32_t> function_of(regions.size());
  for (std::size_t region = 0; region < regions.size(); ++region)
    function_of[region] = function_by_name[regions[region].name];
  return function_of;
}

/// Neighbours share a row where there are too many. Threads and GPU streams never do.
void choose_rows(std::vector<const trace::Location*> threads, std::size_t most_rows, Timeline& timeline) {
  const std::size_t per_row = threads.size() <= most_rows ? 1 : (threads.size() - 1) / rows_when_shared + 1;
  if (per_row > 1) {
    std::stable_sort(threads.begin(), threads.end(), [](const auto* a, const auto* b) { return a->type < b->type; });
  }
  std::vector<TimelineRow>& rows = timeline.rows;
  for (const trace::Location* thread : threads) {
    const bool fits = !rows.empty() && rows.back().locations.size() < per_row;
    if (!fits || rows.back().locations[0]->type != thread->type) rows.emplace_back();
    rows.back().locations.push_back(thread);
    timeline.row_of[thread->index] = static_cast<std::uint32_t>(rows.size() - 1);
  }
}

struct TimelineJob {
  Timeline& timeline;
  std::vector<std::uint32_t> function_of;
  trace::Window window;
  trace::Window span;
  /// By location: the time of the last event so far.
  std::vector<std::int64_t> reached;

  [[nodiscard]] TimelineRow& row_of(const trace::Piece& piece) const {
    return timeline.rows[timeline.row_of[piece.location->index]];
  }
};

class CallCollector : public trace::ScanWorker {
 public:
  explicit CallCollector(TimelineJob& job) : job_(job) {}

  void in_order(const trace::Piece& piece) override {
    TimelineRow& row = job_.row_of(piece);
    const trace::Calls& calls = piece.calls;
    for (std::size_t call = 0; call < calls.size(); ++call) {
      if (!job_.window.overlaps(calls.start[call], calls.end[call])) continue;
      row.calls.push_back({calls.event[call], calls.start[call] - job_.span.from, calls.end[call] - job_.span.from,
                           job_.function_of[calls.region[call]], calls.depth[call]});
    }
  }

 private:
  TimelineJob& job_;
};

/// Gives the time between each two events to the innermost open call. It sums one bin at a time, and then adds that to
/// the row, which other threads may be adding to.
class BinFiller : public trace::ScanWorker {
 public:
  explicit BinFiller(TimelineJob& job)
      : job_(job), outside_(job.timeline.functions.size()), sums_(job.timeline.functions.size() + 1) {}

  void in_order(const trace::Piece& piece) override {
    if (piece.size() == 0) return;
    std::int64_t& reached = job_.reached[piece.location->index];
    now_ = piece.first ? piece.times[0] : reached;
    reached = piece.times.back();
  }

  void process(const trace::Piece& piece) override {
    row_ = &job_.row_of(piece);
    if (piece.size() == 0 || !job_.span.overlaps(now_, piece.times.back())) return;
    now_ = within_span(now_);
    enter_bin(std::min<std::size_t>(now_ / job_.timeline.bin_ns, job_.timeline.bins - 1));

    stack_.clear();
    std::uint32_t* const stack = stack_.room(piece.open_before.size() + piece.size() + 2);
    std::size_t depth = 0;
    stack[0] = outside_;
    for (const trace::OpenCall& call : piece.open_before) {
      stack[++depth] = call.event == 0 ? outside_ : job_.function_of[call.region];
    }
    for (std::size_t event = 0; event < piece.size(); ++event) {
      advance(within_span(piece.times[event]), stack[depth]);
      if (piece.steps[event] > 0) {
        stack[++depth] = job_.function_of[piece.regions[event]];
        starts_ += job_.span.contains(piece.times[event]) ? 1 : 0;
      } else if (piece.steps[event] < 0 && depth > 0) {
        --depth;
      }
    }
    leave_bin();
  }

 private:
  [[nodiscard]] std::int64_t within_span(std::int64_t time) const {
    return std::max<std::int64_t>(0, std::clamp(time, job_.span.from, job_.span.to) - job_.span.from);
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

  TimelineJob& job_;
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

void collect_calls(const trace::ScanPlan& plan, const trace::ScanOptions& options, TimelineJob& job) {
  std::deque<CallCollector> workers;
  trace::scan_with(workers, plan, options, job);
  for (TimelineRow& row : job.timeline.rows) {
    std::sort(row.calls.begin(), row.calls.end(), [](const auto& a, const auto& b) { return a.event < b.event; });
  }
}

void fill_bins(const trace::ScanPlan& plan, const trace::ScanOptions& options, TimelineJob& job) {
  Timeline& timeline = job.timeline;
  const std::int64_t duration = std::max<std::int64_t>(1, job.span.to - job.span.from);
  const auto most_bins =
      static_cast<std::int64_t>(std::min(most_summary_bins, most_summary_cells / timeline.rows.size()));
  timeline.bin_ns = (duration - 1) / most_bins + 1;
  timeline.bins = (duration - 1) / timeline.bin_ns + 1;
  for (TimelineRow& row : timeline.rows) {
    row.self_ns.resize(timeline.bins * timeline.functions.size());
    row.starts.resize(timeline.bins);
  }
  job.reached.resize(timeline.row_of.size());
  std::deque<BinFiller> workers;
  trace::scan_with(workers, plan, options, job);
}

}  // namespace

Timeline read_timeline(const trace::ScanPlan& plan, const ReadOptions& read, const Survey& found) {
  std::vector<const trace::Location*> threads = in_display_order(plan.archive.locations());
  std::erase_if(threads, [&](const trace::Location* thread) { return found.locations[thread->index].calls == 0; });
  Timeline timeline;
  timeline.row_of.assign(found.locations.size(), UINT32_MAX);
  if (threads.empty()) return timeline;

  const bool every_call = found.calls <= most_timeline_calls && threads.size() <= most_timeline_threads;
  choose_rows(std::move(threads), every_call ? most_timeline_threads : most_summary_rows, timeline);
  TimelineJob job{timeline,
                  choose_functions(plan.archive.regions(), found, every_call ? SIZE_MAX : most_summary_names, timeline),
                  plan.filter.window, found.span};
  const trace::ScanPlan calling =
      narrowed(plan, [&](const auto& location) { return found.locations[location.index].calls != 0; });
  if (every_call) {
    collect_calls(calling, hiding_regions(plan.filter, read), job);
  } else {
    fill_bins(calling, hiding_regions(plan.filter, read), job);
  }
  return timeline;
}

}  // namespace otfmill::view
