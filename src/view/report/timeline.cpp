#include "view/report/timeline.hpp"

#include <map>
#include <tuple>

#include "analysis/profile/rows.hpp"

namespace otfmill::view {
namespace {

constexpr std::size_t rows_when_shared = 100;
constexpr std::size_t most_summary_cells = 120'000;
constexpr std::size_t most_summary_bins = 4000;

/// Threads and GPU streams never share a row.
void choose_rows(std::vector<const trace::Location*> threads, std::size_t most_rows, Timeline& timeline) {
  const std::size_t per_row = threads.size() <= most_rows ? 1 : (threads.size() - 1) / rows_when_shared + 1;
  if (per_row > 1)
    std::sort(threads.begin(), threads.end(), [](const auto* a, const auto* b) { return shares_rows_before(*a, *b); });
  std::vector<TimelineRow>& rows = timeline.rows;
  for (const trace::Location* thread : threads) {
    const bool fits = !rows.empty() && rows.back().locations.size() < per_row;
    if (!fits || rows.back().locations[0]->type != thread->type) rows.emplace_back();
    rows.back().locations.push_back(thread);
    timeline.row_of[thread->index] = static_cast<std::uint32_t>(rows.size() - 1);
  }
}

/// Sums in a row of its own, and adds that to the timeline's when it goes on to another.
class BinFiller final : public scan::Worker {
 public:
  BinFiller(Timeline& timeline, const std::vector<std::uint32_t>& function_of)
      : timeline_(timeline),
        function_of_(function_of),
        span_(timeline.span),
        outside_(static_cast<std::uint32_t>(timeline.functions.size())) {}

  void process(const scan::Piece& piece) override {
    const scan::Owners& owners = piece.owners;
    if (owners.frames.empty() || !span_.overlaps(owners.frames[0].begin, owners.frames[0].end)) return;
    const trace::Window whole = span_.within({owners.frames[0].begin, owners.frames[0].end});
    const std::size_t first = bin_at(whole.from);
    const std::size_t last = bin_at(whole.to);
    TimelineRow* const row = &timeline_.rows[timeline_.row_of[piece.location->index]];
    if (row != row_ || first < first_bin_) {
      hand_in();
      row_ = row;
      first_bin_ = first;
    }
    starts_.resize(std::max(starts_.size(), last + 1 - first_bin_));
    times_.resize(starts_.size() * (outside_ + 1));

    find_functions(owners, first, last);
    scan::Stretches stretches(owners);
    stretches.skip_until(span_.from);
    const std::uint32_t* const functions = function_by_frame_.data();
    for (std::size_t bin = first; bin <= last; ++bin) {
      std::int64_t* const times = &times_[(bin - first_bin_) * (outside_ + 1)];
      stretches.take_until(
          end_of(bin), [=](const scan::Switch& owner, std::int64_t time) { times[functions[owner.frame]] += time; });
    }
  }

  void hand_in() override {
    // Other threads may be adding to the same row.
    const auto add_to = [](std::int64_t& total, std::int64_t more) {
      if (more != 0) std::atomic_ref(total).fetch_add(more, std::memory_order_relaxed);
    };
    for (std::size_t own = 0; own < starts_.size(); ++own) {
      add_to(row_->starts[first_bin_ + own], starts_[own]);
      for (std::size_t function = 0; function < outside_; ++function)
        add_to(row_->self_ns[(first_bin_ + own) * outside_ + function], times_[own * (outside_ + 1) + function]);
    }
    starts_.clear();
    times_.clear();
  }

 private:
  /// A region that is not shown gives its time to its caller. It also counts the starts of the others.
  void find_functions(const scan::Owners& owners, std::size_t first_bin, std::size_t last_bin) {
    const std::span<const scan::Frame> frames = owners.frames;
    const std::uint32_t outside = outside_;
    function_by_frame_.resize(frames.size());
    std::uint32_t* const functions = function_by_frame_.data();
    functions[0] = outside;
    std::size_t index = 1;
    const auto starts_while = [&](auto goes_on) {
      std::int64_t starts = 0;
      for (; index < frames.size() && goes_on(frames[index].begin); ++index) {
        const std::uint32_t own = function_of_[frames[index].region];
        functions[index] = own != outside ? own : functions[frames[index].parent];
        starts += own != outside ? 1 : 0;
      }
      return starts;
    };
    starts_while([&](std::int64_t begin) { return begin < span_.from || index <= owners.inherited; });
    for (std::size_t bin = first_bin; bin <= last_bin; ++bin) {
      const std::int64_t latest = end_of(bin) - (bin + 1 < timeline_.bins ? 1 : 0);
      starts_[bin - first_bin_] += starts_while([=](std::int64_t begin) { return begin <= latest; });
    }
  }

  [[nodiscard]] std::size_t bin_at(std::int64_t time) const {
    return std::min<std::size_t>((time - span_.from) / timeline_.bin_ns, timeline_.bins - 1);
  }
  [[nodiscard]] std::int64_t end_of(std::size_t bin) const {
    return bin + 1 == timeline_.bins ? span_.to : span_.from + static_cast<std::int64_t>(bin + 1) * timeline_.bin_ns;
  }

  Timeline& timeline_;
  const std::vector<std::uint32_t>& function_of_;
  trace::Window span_;
  /// Stands for time outside any call. It is also the number of functions.
  std::uint32_t outside_;
  format::Buffer<std::uint32_t> function_by_frame_;

  TimelineRow* row_ = nullptr;
  std::size_t first_bin_ = 0;
  // The sums that are not yet in that row, from that bin on. Each bin also has a place for the time outside.
  std::vector<std::int64_t> starts_;
  std::vector<std::int64_t> times_;
};

}  // namespace

std::vector<const trace::Location*> Timeline::threads() const {
  std::vector<const trace::Location*> all;
  for (const TimelineRow& row : rows) all.insert(all.end(), row.locations.begin(), row.locations.end());
  return all;
}

FunctionChoice choose_functions(const scan::Scanner& scanner, const table::Batch& profile, std::size_t most_names) {
  FunctionChoice choice;
  const trace::Regions& regions = scanner.archive().regions();
  std::vector<Paradigm> paradigms;
  for (const auto paradigm : analysis::paradigms_by_name(scanner)) paradigms.push_back(paradigm.value_or(Paradigm{}));
  std::vector<std::optional<std::size_t>> function_by_name(paradigms.size());
  std::map<Paradigm, std::size_t> rests;
  for (const std::uint64_t name : profile["name"].cells) {
    if ((*regions.names())[name] == analysis::outside_name) continue;
    const std::size_t next = choice.functions.size();
    const bool has_name = next < most_names;
    function_by_name[name] = has_name ? next : rests.try_emplace(paradigms[name], next).first->second;
    if (function_by_name[name] != next) continue;
    choice.functions.push_back({has_name ? std::optional((*regions.names())[name]) : std::nullopt, paradigms[name]});
  }
  for (std::size_t region = 0; region < regions.size(); ++region) {
    const auto function =
        scanner.filter().regions.keeps(region) ? function_by_name[scanner.filter().name_of(region)] : std::nullopt;
    choice.of_region.push_back(function.value_or(choice.functions.size()));
  }
  return choice;
}

bool shares_rows_before(const trace::Location& one, const trace::Location& other) {
  const auto key = [](const trace::Location& it) {
    return std::tuple(it.type, it.rank.value_or(UINT32_MAX), it.index);
  };
  return key(one) < key(other);
}

Timeline lay_out_rows(const trace::Archive& archive, const Survey& found, const trace::Filter& filter,
                      std::size_t most_rows) {
  Timeline timeline{.row_of = std::vector<std::uint32_t>(found.states().size(), UINT32_MAX)};
  std::vector<const trace::Location*> threads;
  std::optional<trace::Window> events;
  for (const trace::Location* location : archive.locations().in_display_order()) {
    if (found.states()[location->index].slices == 0 || filter.locations[location->index] == 0) continue;
    threads.push_back(location);
    trace::widen(events, *found.states()[location->index].span);
  }
  if (events) timeline.span = events->within(filter.window);
  choose_rows(std::move(threads), most_rows, timeline);
  return timeline;
}

void make_bins(const FunctionChoice& functions, std::size_t most_bins, Timeline& timeline) {
  const std::int64_t duration = std::max<std::int64_t>(1, timeline.span.to - timeline.span.from);
  timeline.functions = functions.functions;
  timeline.bin_ns = (duration - 1) / static_cast<std::int64_t>(most_bins) + 1;
  timeline.bins = (duration - 1) / timeline.bin_ns + 1;
  for (TimelineRow& row : timeline.rows) {
    row.self_ns.resize(timeline.bins * timeline.functions.size());
    row.starts.resize(timeline.bins);
  }
}

std::unique_ptr<scan::Worker> make_bin_filler(Timeline& timeline, const std::vector<std::uint32_t>& function_of) {
  return std::make_unique<BinFiller>(timeline, function_of);
}

void CallCollector::in_order(const scan::Piece& piece) {
  const scan::Owners& owners = piece.owners;
  if (!has_all() || owners.frames.empty() || (!piece.first && owners.frames[0].begin > window_.to)) return;
  const LongFrames& long_frames = found_.states()[piece.location->index].long_frames;
  std::vector<TimelineCall>& calls = timeline_.rows[timeline_.row_of[piece.location->index]].calls;
  const std::size_t calls_before = calls.size();
  std::vector<std::int32_t> depths(owners.frames.size());
  for (std::uint32_t frame = 1; frame < owners.frames.size(); ++frame) {
    const std::uint32_t function = functions_.of_region[owners.frames[frame].region];
    const bool is_shown = function != functions_.functions.size();
    depths[frame] = depths[owners.frames[frame].parent] + (is_shown ? 1 : 0);
    if (!is_shown || (frame <= owners.inherited && !piece.first)) continue;
    const auto [start, end] = long_frames.time_of(piece, frame);
    if (window_.overlaps(start, end)) calls.push_back({start, end, function, depths[frame]});
  }
  calls_ += calls.size() - calls_before;
}

void read_timeline(scan::Scanner& scanner, const Survey& found, const table::Batch& profile, Timeline& timeline) {
  const auto threads = std::ranges::count_if(found.states(), [](const LocationSurvey& it) { return it.slices > 0; });
  const bool every_call = std::cmp_less_equal(threads, most_timeline_threads) && found.slices <= most_timeline_calls;
  const trace::Window window = scanner.filter().window;
  timeline =
      lay_out_rows(scanner.archive(), found, scanner.filter(), every_call ? most_timeline_threads : most_summary_rows);
  if (timeline.rows.empty()) return;
  scan::Needs needs{{.window = window, .owners = scan::OwnerDetail::switches},
                    std::vector(found.states().size(), scan::Reach::none)};
  for (const trace::Location* thread : timeline.threads()) needs.locations[thread->index] = scan::Reach::selected;
  const FunctionChoice functions = choose_functions(scanner, profile, every_call ? SIZE_MAX : most_summary_names);
  timeline.functions = functions.functions;
  if (!every_call)
    make_bins(functions, std::min(most_summary_bins, most_summary_cells / timeline.rows.size()), timeline);
  scanner.add<scan::PerThread>(
      std::move(needs),
      [=, &found, &timeline](const scan::ScanPlan& /*plan*/, unsigned /*thread*/) -> std::unique_ptr<scan::Worker> {
        if (every_call) return std::make_unique<CallCollector>(found, window, functions, UINT64_MAX, timeline);
        return make_bin_filler(timeline, functions.of_region);
      });
}

}  // namespace otfmill::view
