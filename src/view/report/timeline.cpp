#include "view/report/timeline.hpp"

#include <atomic>
#include <map>
#include <tuple>

#include "analysis/profile/rows.hpp"
#include "view/slice_marks.hpp"

namespace otfmill::view {
namespace {

// Together these keep a summary to a few megabytes.
constexpr std::size_t most_summary_rows = 256;
constexpr std::size_t rows_when_shared = 100;
constexpr std::size_t most_summary_cells = 120'000;
constexpr std::size_t most_summary_bins = 4000;
constexpr std::size_t most_summary_names = 12;

/// Fills `timeline.functions`, and returns each region's place in them. Regions of one name are one function.
/// Those that are not shown get `functions.size()`.
std::vector<std::uint32_t> choose_functions(const scan::Scanner& scanner, const table::Batch& profile,
                                            std::size_t most_names, Timeline& timeline) {
  const trace::Regions& regions = scanner.archive().regions();
  std::vector<Paradigm> paradigms;
  for (const auto paradigm : analysis::paradigms_by_name(scanner)) paradigms.push_back(paradigm.value_or(Paradigm{}));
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
    const auto function =
        scanner.filter().regions.keeps(region) ? function_by_name[regions[region].name] : std::nullopt;
    function_of[region] = function.value_or(timeline.functions.size());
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

class CallCollector final : public scan::Consumer {
 public:
  CallCollector(const scan::Scanner& scanner, scan::Needs needs, Timeline& timeline,
                std::vector<std::uint32_t> function_of)
      : Consumer(std::move(needs)),
        shown_{scanner.filter()},
        timeline_(timeline),
        function_of_(std::move(function_of)),
        lanes_(timeline.rows.size()) {}

  void in_order(const scan::Piece& piece) override {
    const std::uint32_t row = timeline_.row_of[piece.location->index];
    std::vector<TimelineCall>& calls = timeline_.rows[row].calls;
    auto& [marker, open] = lanes_[row];
    std::vector<SliceMark> marks;
    marker.mark(piece, shown_, marks);
    for (const auto [time, region, begins] : marks) {
      if (function_of_[region] == timeline_.functions.size()) continue;
      if (begins) {
        open.push_back(calls.size());
        calls.push_back({time, time, function_of_[region], static_cast<std::int32_t>(open.size())});
      } else {
        calls[open.back()].end = time;
        open.pop_back();
      }
    }
  }

 private:
  CallFilter shown_;
  Timeline& timeline_;
  std::vector<std::uint32_t> function_of_;
  /// By row: its marker, and its calls that have yet to end.
  std::vector<std::pair<SliceMarker, std::vector<std::size_t>>> lanes_;
};

/// Sums one bin at a time, and then adds that to the row, which other threads may be adding to.
class BinFiller final : public scan::Worker {
 public:
  BinFiller(Timeline& timeline, const std::vector<std::uint32_t>& function_of)
      : timeline_(timeline),
        function_of_(function_of),
        span_(timeline.span),
        outside_(static_cast<std::uint32_t>(timeline.functions.size())),
        sums_(timeline.functions.size() + 1) {}

  void process(const scan::Piece& piece) override {
    const scan::Owners& owners = piece.owners;
    if (owners.frames.empty() || !span_.overlaps(owners.frames[0].begin, owners.frames[0].end)) return;
    row_ = &timeline_.rows[timeline_.row_of[piece.location->index]];
    // A region that is not shown gives its time to its caller.
    function_by_frame_.resize(owners.frames.size());
    function_by_frame_[0] = outside_;
    for (std::size_t index = 1; index < owners.frames.size(); ++index) {
      const std::uint32_t own = function_of_[owners.frames[index].region];
      function_by_frame_[index] = own != outside_ ? own : function_by_frame_[owners.frames[index].parent];
    }
    now_ = within_span(owners.frames[0].begin);
    enter_bin(std::min<std::size_t>(now_ / timeline_.bin_ns, timeline_.bins - 1));
    std::uint32_t owner = owners.inherited;
    for (const auto [time, frame, begins] : owners.switches) {
      advance(within_span(time), function_by_frame_[std::exchange(owner, frame)]);
      starts_ += begins & span_.contains(time) & (function_of_[owners.frames[frame].region] != outside_) ? 1 : 0;
    }
    advance(within_span(owners.frames[0].end), function_by_frame_[owner]);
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
    bin_end_ = bin + 1 == timeline_.bins ? INT64_MAX : static_cast<std::int64_t>(bin + 1) * timeline_.bin_ns;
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

  Timeline& timeline_;
  const std::vector<std::uint32_t>& function_of_;
  trace::Window span_;
  /// Stands for time outside any call. It is also the number of functions.
  std::uint32_t outside_;
  std::vector<std::int64_t> sums_;
  format::Buffer<std::uint32_t> function_by_frame_;
  TimelineRow* row_ = nullptr;
  std::int64_t starts_ = 0;
  std::int64_t now_ = 0;
  std::size_t bin_ = 0;
  std::int64_t bin_end_ = 0;
};

}  // namespace

void read_timeline(scan::Scanner& scanner, const Survey& found, const table::Batch& profile, Timeline& timeline) {
  scan::Needs needs{{.window = scanner.filter().window, .owners = scan::OwnerDetail::switches},
                    std::vector(found.states().size(), scan::Reach::none)};
  timeline.row_of.assign(found.states().size(), UINT32_MAX);
  std::vector<const trace::Location*> threads;
  std::optional<trace::Window> events;
  for (const trace::Location* location : scanner.archive().locations().in_display_order()) {
    if (found.states()[location->index].slices == 0) continue;
    threads.push_back(location);
    needs.locations[location->index] = scan::Reach::selected;
    trace::widen(events, *found.states()[location->index].span);
  }
  if (!events) return;
  timeline.span = events->within(scanner.filter().window);
  const bool every_call = threads.size() <= most_timeline_threads && found.slices <= most_timeline_calls;
  choose_rows(std::move(threads), every_call ? most_timeline_threads : most_summary_rows, timeline);
  number_rows(timeline);
  std::vector<std::uint32_t> function_of =
      choose_functions(scanner, profile, every_call ? SIZE_MAX : most_summary_names, timeline);
  if (every_call) {
    scanner.add<CallCollector>(std::move(needs), timeline, std::move(function_of));
    return;
  }
  make_bins(timeline);
  scanner.add<scan::PerThread>(std::move(needs),
                               [&timeline, function_of](const scan::ScanPlan& /*plan*/, unsigned /*thread*/) {
                                 return std::make_unique<BinFiller>(timeline, function_of);
                               });
}

}  // namespace otfmill::view
