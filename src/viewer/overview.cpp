#include "viewer/overview.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/profile/profile.hpp"

namespace otfmill::view {
namespace {

/// A page takes in this many within a few frames.
constexpr std::uint64_t most_calls_in_sight = 40'000;
constexpr std::size_t most_bins_in_sight = 1200;
/// With fewer of the index's bins in a window, the trace is read again.
constexpr std::size_t fewest_bins_in_sight = 400;
constexpr std::size_t most_index_bins = 65'536;
constexpr std::size_t most_index_cells = 400'000;

std::vector<std::unique_ptr<scan::Worker>> bin_fillers(unsigned threads, Timeline& timeline,
                                                       const FunctionChoice& functions) {
  std::vector<std::unique_ptr<scan::Worker>> fillers(threads);
  for (auto& filler : fillers) filler = make_bin_filler(timeline, functions.of_region);
  return fillers;
}

/// A trace may have far more functions than a window has calls.
void list_called_functions(const FunctionChoice& all, Timeline& timeline) {
  std::vector<std::uint32_t> places(all.functions.size());
  for (const TimelineRow& row : timeline.rows) {
    for (const TimelineCall& call : row.calls) places[call.function] = 1;
  }
  for (std::size_t function = 0; function < places.size(); ++function) {
    if (std::exchange(places[function], timeline.functions.size()) != 0)
      timeline.functions.push_back(all.functions[function]);
  }
  for (TimelineRow& row : timeline.rows) {
    for (TimelineCall& call : row.calls) call.function = places[call.function];
  }
}

}  // namespace

Overview::Overview(const trace::Archive& archive, const ReadOptions& read)
    : scanner_(archive, read), found_(scanner_.add<Survey>()) {
  const analysis::Step step = analysis::start_profile({})(scanner_);
  std::optional<analysis::Result> profile;
  for (; !profile; profile = step()) scanner_.scan();
  all_functions_ = choose_functions(scanner_, profile->table, SIZE_MAX);
  main_functions_ = choose_functions(scanner_, profile->table, most_summary_names);

  fine_ = rows_for(scanner_.filter());
  const std::size_t cells = std::min<std::size_t>(most_index_cells, found_.slices);
  make_bins(main_functions_, std::clamp<std::size_t>(cells / (fine_.rows.size() + 1), 1, most_index_bins), fine_);
  const auto fillers = bin_fillers(scanner_.threads(), fine_, main_functions_);
  bookmarks_.emplace(scanner_, fine_.threads(),
                     [&](const scan::Piece& piece, unsigned thread) { fillers[thread]->process(piece); });
  for (const auto& filler : fillers) filler->hand_in();
}

Timeline Overview::rows_for(const trace::Filter& filter) const {
  return lay_out_rows(scanner_.archive(), found_, filter, most_summary_rows);
}

Timeline Overview::timeline_for(const trace::Filter& filter, const std::function<void()>& keep_alive) const {
  Timeline detail = rows_for(filter);
  if (auto summary = summary_from_bins(detail)) return std::move(*summary);
  Timeline summary = detail;
  make_bins(main_functions_, most_bins_in_sight, summary);
  const auto fillers = bin_fillers(scanner_.threads(), summary, main_functions_);
  const std::vector<const trace::Location*> threads = detail.threads();
  const bool shares_rows = threads.size() > detail.rows.size();
  CallCollector calls(found_, filter.window, all_functions_, most_calls_in_sight, detail);
  bookmarks_->read(threads, filter.window, [&](const scan::Piece& piece, unsigned thread) {
    keep_alive();
    fillers[thread]->process(piece);
    if (!shares_rows) calls.in_order(piece);
  });
  for (const auto& filler : fillers) filler->hand_in();
  if (shares_rows || !calls.has_all()) return summary;
  list_called_functions(all_functions_, detail);
  return detail;
}

/// Nothing if the index's rows are others, if its bins are too wide, or if every call might be shown.
std::optional<Timeline> Overview::summary_from_bins(Timeline rows) const {
  const auto bin_at = [&](std::int64_t time) {
    return std::min<std::size_t>(std::max<std::int64_t>(0, time - fine_.span.from) / fine_.bin_ns, fine_.bins - 1);
  };
  if (rows.rows.empty()) return rows;
  const std::size_t touched = bin_at(rows.span.to) + 1 - bin_at(rows.span.from);
  if (touched < fewest_bins_in_sight) return std::nullopt;
  // A bin stays the same while the window is panned.
  const std::size_t merged = (touched - 1) / most_bins_in_sight + 1;
  const std::size_t first = bin_at(rows.span.from) / merged * merged;
  const std::size_t end = std::min(fine_.bins, (bin_at(rows.span.to) / merged + 1) * merged);
  const auto time_of = [&](std::size_t bin) { return fine_.span.from + static_cast<std::int64_t>(bin) * fine_.bin_ns; };
  const std::size_t functions = fine_.functions.size();
  rows.functions = fine_.functions;
  rows.bin_ns = fine_.bin_ns * static_cast<std::int64_t>(merged);
  rows.bins = (end - first - 1) / merged + 1;
  rows.span = {time_of(first), std::min(time_of(end), fine_.span.to)};
  std::int64_t starts = 0;
  for (TimelineRow& row : rows.rows) {
    const TimelineRow& source = fine_.rows[fine_.row_of[row.locations.front()->index]];
    if (source.locations != row.locations) return std::nullopt;
    row.starts.resize(rows.bins);
    row.self_ns.resize(rows.bins * functions);
    for (std::size_t bin = first; bin < end; ++bin) {
      const std::size_t into = (bin - first) / merged;
      row.starts[into] += source.starts[bin];
      for (std::size_t function = 0; function < functions; ++function)
        row.self_ns[into * functions + function] += source.self_ns[bin * functions + function];
    }
    // The outermost bins reach beyond the window.
    starts += std::accumulate(row.starts.begin() + 1, row.starts.end() - 1, std::int64_t{0});
  }
  const bool shares_rows = rows.threads().size() > rows.rows.size();
  if (!shares_rows && starts <= static_cast<std::int64_t>(most_calls_in_sight)) return std::nullopt;
  return rows;
}

}  // namespace otfmill::view
