// A frame adds its time to its own row's self time, and takes it from its parent's. Frames come in the order of their
// beginnings, so a recursive call is known by lying in the time that its name has covered already.
#include "analysis/profile/consumer.hpp"

#include <algorithm>

#include "base/memo.hpp"

namespace otfmill::analysis {

class Profiler::PieceSummer final : public scan::Worker {
 public:
  explicit PieceSummer(Profiler& profiler)
      : profiler_(profiler), layout_(profiler.layout_), rows_{2 * layout_.counters.size()} {}

  void in_order(const scan::Piece& piece) override {
    layout_.counters.find_steps(piece, profiler_.readings_[piece.location->index], steps_);
  }

  void process(const scan::Piece& piece) override {
    const scan::Owners& owners = piece.owners;
    const bool is_thread = piece.location->type != LocationType::metric;
    const std::uint32_t group = layout_.group_of[piece.location->index];
    if (group != held_.group) hand_in();
    held_.group = group;
    held_.is_present |= is_thread && piece.size() > 0;
    // A group with damage stays open until it is known whether it counts.
    const bool was_damaged = profiler_.scanner_.archive().findings().sound_until.contains(piece.location->id);
    held_.pieces += piece.findings.damage.empty() && !was_damaged ? 1 : 0;
    ++piece_number_;
    if (!owners.frames.empty() && layout_.window.overlaps(owners.frames[0].begin, owners.frames[0].end)) {
      find_cells(owners, is_thread);
      cells_.resize(nodes_.size() + 1);
      const bool counts =
          std::ranges::any_of(steps_.by_counter, [](const auto& of_counter) { return !of_counter.empty(); });
      is_whole_ ? add_whole(owners) : add_by_bin(piece, counts);
      for (const auto [time, frame] : owners.hits) {
        if (layout_.window.contains(time)) ++rows_.sums[row_in(bin_at(time), cell_by_frame_[frame])].samples;
      }
    }
    if (!is_whole_) hand_in();
  }

  void hand_in() override {
    if (held_.group == no_group) return;
    keep_rows();
    add_to_group();
    for (const auto [parent, name] : nodes_.keys()) {
      if (name < cell_by_name_.size()) cell_by_name_[name] = unkept;
    }
    nodes_.clear();
    cells_.clear();
    rows_.clear();
    kept_.clear();
    held_ = {};
  }

 private:
  /// Node `n` has cell `n + 1`. Cell 0 takes the time that gets no row.
  static constexpr std::uint32_t unkept = 0;
  static constexpr std::uint32_t no_bin = UINT32_MAX;
  static constexpr std::uint32_t no_group = UINT32_MAX;

  struct Cell {
    std::int64_t covered_until = INT64_MIN;
    std::uint32_t covered_events = 0;
    std::uint32_t piece = 0;  ///< The one that those two are about.
    /// The row that was asked for last.
    std::uint32_t bin = no_bin;
    std::uint32_t row = 0;
  };
  /// The part of a frame that lies in one bin, as indices of events.
  struct Stay {
    std::uint32_t row;
    std::uint32_t parent_row;
    std::uint32_t begin;
    std::uint32_t uncovered;
    std::uint32_t end;
  };

  void find_cells(const scan::Owners& owners, bool is_thread) {
    const std::size_t count = owners.frames.size();
    const KeptNames& names = profiler_.names_;
    const bool by_path = layout_.options.by == ProfileBy::path;
    cell_by_frame_.resize(count);
    path_by_frame_.resize(count);
    cell_by_frame_[0] = layout_.options.outside && is_thread ? nodes_.number_of({no_node, names.outside}) + 1 : unkept;
    path_by_frame_[0] = no_node;
    if (!by_path && !layout_.options.for_view) return find_cells_by_name(owners);
    for (std::size_t index = 1; index < count; ++index) {
      const scan::Frame& frame = owners.frames[index];
      const std::uint32_t name = names[frame.region];
      if (name == KeptNames::dropped) {
        cell_by_frame_[index] = layout_.options.for_view ? cell_by_frame_[frame.parent] : unkept;
        path_by_frame_[index] = path_by_frame_[frame.parent];
      } else if (by_path) {
        path_by_frame_[index] = nodes_.number_of({path_by_frame_[frame.parent], name});
        cell_by_frame_[index] = path_by_frame_[index] + 1;
      } else {
        cell_by_frame_[index] = cell_of_name(name);
      }
    }
  }

  /// The common case, where a frame's cell depends on its region alone.
  void find_cells_by_name(const scan::Owners& owners) {
    base::Memo<std::uint32_t> by_region;
    std::uint32_t* cell = cell_by_frame_.data() + 1;
    for (const scan::Frame& frame : std::span(owners.frames).subspan(1)) {
      *cell++ = by_region.get(frame.region, [&] {
        const std::uint32_t name = profiler_.names_[frame.region];
        return name == KeptNames::dropped ? unkept : cell_of_name(name);
      });
    }
  }

  std::uint32_t cell_of_name(std::uint32_t name) {
    if (name >= cell_by_name_.size()) cell_by_name_.resize(name + 1, unkept);
    if (cell_by_name_[name] == unkept) cell_by_name_[name] = nodes_.number_of({no_node, name}) + 1;
    return cell_by_name_[name];
  }

  /// A region that gives its time to its caller shares that one's cell, but is no call of it.
  [[nodiscard]] bool is_hidden(const scan::Frame& frame) const {
    return layout_.options.for_view && profiler_.names_[frame.region] == KeptNames::dropped;
  }

  /// Without bins, window or counters, each cell is one row.
  void add_whole(const scan::Owners& owners) {
    for (auto cell = static_cast<std::uint32_t>(rows_.size()); cell < cells_.size(); ++cell) row_in(0, cell);
    CallSums* const sums = rows_.sums.data();
    const std::uint32_t* const cell_by_frame = cell_by_frame_.data();
    sums[cell_by_frame[0]].self += owners.frames[0].end - owners.frames[0].begin;
    const std::span<const scan::Frame> frames = owners.frames;
    const scan::Frame::Kind* const kinds = owners.kinds.data();
    Cell* const cells = cells_.data();
    const std::uint32_t piece_number = piece_number_;
    const bool may_hide = layout_.options.for_view;
    for (std::size_t index = 1; index < frames.size(); ++index) {
      const scan::Frame frame = frames[index];
      CallSums& own = sums[cell_by_frame[index]];
      Cell& cell = cells[cell_by_frame[index]];
      const std::int64_t covered =
          std::exchange(cell.piece, piece_number) == piece_number ? cell.covered_until : INT64_MIN;
      cell.covered_until = std::max(frame.end, covered);
      own.inclusive += cell.covered_until - std::max(frame.begin, covered);
      own.calls += kinds[index] == scan::Frame::Kind::call && !(may_hide && is_hidden(frames[index])) ? 1 : 0;
      own.self += frame.end - frame.begin;
      sums[cell_by_frame[frame.parent]].self -= frame.end - frame.begin;
    }
  }

  /// The outer bins reach to the window's ends.
  [[nodiscard]] std::uint32_t bin_at(std::int64_t time) const {
    const auto inner_edges = layout_.edges.begin() + 1;
    return static_cast<std::uint32_t>(std::upper_bound(inner_edges, layout_.edges.end() - 1, time) - inner_edges);
  }
  [[nodiscard]] std::int64_t end_of(std::uint32_t bin) const {
    return bin + 1 == layout_.bins() ? layout_.window.to : layout_.edges[bin + 1];
  }

  std::uint32_t row_in(std::uint32_t bin, std::uint32_t index) {
    Cell& cell = cells_[index];
    if (std::exchange(cell.bin, bin) != bin) cell.row = rows_.row_of({bin, index});
    return cell.row;
  }

  void add_by_bin(const scan::Piece& piece, bool counts) {
    const scan::Owners& owners = piece.owners;
    const trace::Window window = layout_.window;
    first_bin_ = bin_at(std::max(owners.frames[0].begin, window.from));
    stays_.clear();
    if (counts) find_first_events(piece);
    std::uint32_t first_bin = first_bin_;
    for (std::uint32_t index = 0; index < owners.frames.size(); ++index) {
      const scan::Frame& frame = owners.frames[index];
      if (frame.begin > window.to) break;
      if (frame.end < window.from) continue;
      std::int64_t begin = std::max(frame.begin, window.from);
      while (first_bin + 1 < layout_.bins() && begin >= end_of(first_bin)) ++first_bin;
      if (index > 0 && owners.counts_as_call(index, window) && !is_hidden(frame))
        ++rows_.sums[row_in(first_bin, cell_by_frame_[index])].calls;
      for (std::uint32_t bin = first_bin;; begin = end_of(bin++)) {
        add_stay(index, frame, bin, {begin, std::min(frame.end, end_of(bin))}, counts);
        if (frame.end < end_of(bin) || bin + 1 == layout_.bins()) break;
      }
    }
    if (counts) add_counters(piece);
  }

  void add_stay(std::uint32_t index, const scan::Frame& frame, std::uint32_t bin, trace::Window time, bool counts) {
    const std::uint32_t parent_row = row_in(bin, index > 0 ? cell_by_frame_[frame.parent] : unkept);
    const std::uint32_t row = row_in(bin, cell_by_frame_[index]);
    Cell& cell = cells_[cell_by_frame_[index]];
    rows_.sums[row].inclusive += std::max(time.to, cell.covered_until) - std::max(time.from, cell.covered_until);
    cell.covered_until = std::max(time.to, cell.covered_until);
    rows_.sums[row].self += time.length();
    rows_.sums[parent_row].self -= time.length();
    if (!counts) return;
    const auto within_bin = [&](std::uint32_t event) {
      return std::clamp(event, first_events_[bin - first_bin_], first_events_[bin - first_bin_ + 1]);
    };
    const std::uint32_t begin = within_bin(frame.begin_event);
    const std::uint32_t end = within_bin(frame.end_event);
    stays_.push_back({row, parent_row, begin, std::clamp(cell.covered_events, begin, end), end});
    cell.covered_events = std::max(cell.covered_events, end);
  }

  /// Finds the first event of each bin that the piece reaches into, and the first after those.
  void find_first_events(const scan::Piece& piece) {
    std::uint32_t event = 0;
    const auto pass = [&](auto is_before) {
      while (event < piece.size() && is_before(piece.times[event])) ++event;
      first_events_.push_back(event);
    };
    first_events_.clear();
    pass([&](std::int64_t time) { return time < layout_.window.from; });
    const std::uint32_t last_bin = bin_at(piece.owners.frames[0].end);
    for (std::uint32_t bin = first_bin_; bin < last_bin; ++bin)
      pass([&](std::int64_t time) { return time < end_of(bin); });
    pass([&](std::int64_t time) { return time <= layout_.window.to; });
  }

  // OTF2 puts a counter's sample right before its Enter or Leave, so a frame has the increases between its two events.
  void add_counters(const scan::Piece& piece) {
    steps_before_.resize(piece.size() + 1);
    for (std::size_t counter = 0; counter < steps_.by_counter.size(); ++counter) {
      if (steps_.by_counter[counter].empty()) continue;
      totals_.assign(1, {});
      std::uint32_t* filled = steps_before_.data();
      for (const auto& [event, increase] : steps_.by_counter[counter]) {
        filled = std::fill_n(filled, steps_before_.data() + event + 1 - filled, totals_.size() - 1);
        totals_.emplace_back(totals_.back()) += increase;
      }
      std::fill(filled, steps_before_.end(), totals_.size() - 1);
      Increase* const counts = rows_.counts.data() + 2 * counter;
      for (const Stay& stay : stays_) {
        const Increase& at_begin = totals_[steps_before_[stay.begin]];
        const Increase& at_end = totals_[steps_before_[stay.end]];
        counts[stay.row * rows_.width] += at_end - totals_[steps_before_[stay.uncovered]];
        counts[stay.row * rows_.width + 1] += at_end - at_begin;
        counts[stay.parent_row * rows_.width + 1] += at_begin - at_end;
      }
    }
  }

  /// Leaves out what only touches the edge of a bin, but a tree needs all its callers.
  void keep_rows() {
    const auto is_nothing = [](const Increase& count) { return count.whole == 0 && count.real == 0; };
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const auto [bin, cell] = rows_.keys[row];
      CallSums& sums = rows_.sums[row];
      if (cell == unkept) continue;
      if (nodes_[cell - 1].second == profiler_.names_.outside) {
        sums.inclusive = sums.self;
        for (std::size_t i = row * rows_.width; i < (row + 1) * rows_.width; i += 2)
          rows_.counts[i] = rows_.counts[i + 1];
      }
      if (sums.calls + sums.samples > 0 || sums.inclusive > 0 || !std::ranges::all_of(rows_.counts_of(row), is_nothing))
        kept_.add({bin, cell - 1}, rows_, row);
    }
    for (std::size_t row = 0; row < kept_.size(); ++row) {
      const auto [bin, node] = kept_.keys[row];
      if (nodes_[node].first != no_node) kept_.row_of({bin, nodes_[node].first});
    }
  }

  void add_to_group() {
    const std::lock_guard lock(profiler_.adding_);
    ProfileSums& sums = profiler_.sums_;
    if (held_.is_present || kept_.size() > 0) sums.add(held_.group, nodes_, kept_);
    for (std::size_t counter = 0; counter < steps_.by_counter.size(); ++counter)
      sums.sampled[counter] |= steps_.by_counter[counter].empty() ? 0 : 1;
    sums.failed_readings += steps_.failed_readings;
    sums.falls += steps_.falls;
    profiler_.pieces_left_[held_.group] -= held_.pieces;
    if (profiler_.pieces_left_[held_.group] == 0 && layout_.sums_processes()) sums.close(held_.group);
  }

  Profiler& profiler_;
  const ProfileLayout& layout_;

  const bool is_whole_ = layout_.counters.empty() && layout_.bins() == 1 && layout_.window.is_whole();
  std::uint32_t piece_number_ = 0;

  // The rest is about the pieces that are not handed in yet. If the sums are whole, those are all of one group that
  // came in a row, since a call tree costs more to hand in than to fill. Otherwise it is one.
  struct {
    std::uint32_t group = no_group;
    std::uint64_t pieces = 0;
    bool is_present = false;
  } held_;
  base::KeyIndex nodes_;
  std::vector<std::uint32_t> cell_by_name_;
  format::Buffer<std::uint32_t> cell_by_frame_;
  format::Buffer<std::uint32_t> path_by_frame_;  ///< The node of the innermost frame that is kept.
  std::vector<Cell> cells_;
  SumRows rows_;               ///< By bin and cell.
  SumRows kept_{rows_.width};  ///< By bin and node.
  std::uint32_t first_bin_ = 0;

  scan::CounterSteps steps_;
  std::vector<std::uint32_t> first_events_;  ///< From `first_bin_` on.
  format::Buffer<Stay> stays_;
  /// For one counter: the sum of so many of its increases, and by event how many come before it.
  std::vector<Increase> totals_;
  format::Buffer<std::uint32_t> steps_before_;
};

Profiler::Profiler(scan::Scanner& scanner, const ProfileSettings& settings)
    : Consumer({}),
      scanner_(scanner),
      layout_(scanner, settings),
      names_(scanner.shared<KeptNames>()),
      readings_(scanner.archive().locations().size()),
      sums_(no_sums()) {
  // A counter's first increase in the window needs the sample before it.
  const bool counts = !layout_.counters.empty();
  needs.contents = {
      .window = counts ? trace::Window{} : layout_.window, .samples = counts, .owners = scan::OwnerDetail::frames};
  needs.splits = !counts;
}

ProfileSums Profiler::no_sums() const {
  return {.totals = {2 * layout_.counters.size()}, .sampled = std::vector<std::uint8_t>(layout_.counters.size())};
}

void Profiler::begin(const scan::ScanPlan& plan) {
  // A location that is not wholly in the plan may be read by another rank. It counts as a piece that never comes.
  pieces_left_.assign(layout_.selected_locations.begin(), layout_.selected_locations.end());
  for (const scan::EventFile& file : plan.files) {
    const std::uint32_t location = file.location->index;
    const bool whole = file.first_chunk + file.first_consumed == 0 && file.end_chunk > 0 &&
                       file.end_chunk == scan::SliceGrid(plan.archive, file.bytes).size();
    if (needs.locations[location] != scan::Reach::none)
      pieces_left_[layout_.group_of[location]] += file.end_chunk - file.first_chunk - (whole ? 1 : 0);
  }
}

std::unique_ptr<scan::Worker> Profiler::make_worker(unsigned /*thread*/) {
  return std::make_unique<PieceSummer>(*this);
}

void Profiler::finish() {
  if (!layout_.sums_processes()) return;
  const std::vector<bool> is_damaged = scanner_.damaged_processes();
  for (std::uint32_t group = 0; group < layout_.groups.size(); ++group) {
    if (layout_.options.for_view || !is_damaged[group]) sums_.close(group);
  }
  while (!sums_.groups.empty()) sums_.close_damaged(sums_.groups.begin()->first);
}

}  // namespace otfmill::analysis
