// A frame adds its time to its own cell's self time, and takes it from its parent's. Frames come in the order of their
// beginnings, so a recursive call is known by lying in the time that its name has covered already.
#include "analysis/profile/thread_sums.hpp"

#include <algorithm>
#include <ranges>

namespace otfmill::analysis {
namespace {

using FrameKind = scan::Frame::Kind;

constexpr std::uint32_t unkept_cell = 0;
constexpr std::uint32_t unknown_cell = UINT32_MAX;

/// The first frame after `outside` for whose beginning `is_before` does not hold.
template <class IsBefore>
std::uint32_t first_frame_not(std::span<const scan::Frame> frames, IsBefore is_before) {
  return std::ranges::partition_point(frames.subspan(1), is_before, &scan::Frame::begin) - frames.begin();
}

}  // namespace

bool ThreadSums::can_add(const scan::Piece& piece) const {
  constexpr std::uint32_t most_pieces = 1024;  // With more, a cell's calls might not fit in 32 bits.
  // After damage, a piece may start before the last one's end. Its calls would then pass for recursive ones.
  return piece.location == location_ && pieces_ < most_pieces &&
         (piece.owners.frames.empty() || piece.owners.frames[0].begin >= now_);
}

void ThreadSums::find_cells(const scan::Piece& piece) {
  const std::span<const scan::Frame> frames = piece.owners.frames;
  cell_by_frame_.resize(frames.size());
  std::uint32_t* const cells = cell_by_frame_.data();
  const bool has_outside = layout_.options.outside && piece.location->type != LocationType::metric;
  cells[0] = has_outside ? nodes.child(no_node, names_.outside) + 1 : unkept_cell;
  if (layout_.options.by == ProfileBy::path) {
    const std::span<const std::uint32_t> node_by_frame = nodes.place(frames, names_);
    for (std::size_t index = 1; index < frames.size(); ++index)
      cells[index] =
          node_by_frame[index] == node_by_frame[frames[index].parent] ? unkept_cell : node_by_frame[index] + 1;
  } else {
    for (std::size_t index = 1; index < frames.size(); ++index) {
      const std::uint32_t region = frames[index].region;
      if (region >= cell_by_region_.size()) cell_by_region_.resize(region + 1, unknown_cell);
      std::uint32_t& cell = cell_by_region_[region];
      if (cell == unknown_cell)
        cell = names_[region] == KeptNames::dropped ? unkept_cell : nodes.child(no_node, names_[region]) + 1;
      cells[index] = cell;
    }
  }
  cells_.resize(nodes.size() + 1);
}

/// `first` is the first frame that does not begin before `time`.
void ThreadSums::find_open_frames(std::span<const scan::Frame> frames, std::uint32_t first, std::int64_t time) {
  open_frames_.clear();
  for (std::uint32_t frame = first - 1; frame != scan::Owners::outside; frame = frames[frame].parent) {
    if (frames[frame].end >= time) open_frames_.push_back(frame);
  }
  std::ranges::reverse(open_frames_);
}

template <class Indices, class IsCall>
void ThreadSums::add_times(const scan::Owners& owners, const Indices& indices, trace::Window time, IsCall is_call) {
  const scan::Frame* const frames = owners.frames.data();
  const FrameKind* const kinds = owners.kinds.data();
  const std::uint32_t* const cell_by_frame = cell_by_frame_.data();
  Cell* const cells = cells_.data();
  std::uint32_t* next_used = used_cells_.room(indices.size() + 1);
  for (const std::uint32_t index : indices) {
    const std::int64_t begin = std::max(frames[index].begin, time.from);
    const std::int64_t end = std::min(frames[index].end, time.to);
    Cell& cell = cells[cell_by_frame[index]];
    const std::int64_t covered = std::exchange(cell.covered_until, std::max(end, cell.covered_until));
    *next_used = cell_by_frame[index];
    next_used += covered == INT64_MIN ? 1 : 0;
    cell.inclusive += std::max(end, covered) - std::max(begin, covered);
    cell.calls += is_call(kinds[index]) ? 1 : 0;
    cell.self += end - begin;
    cells[cell_by_frame[frames[index].parent]].self -= end - begin;
  }
  used_cells_.end_at(next_used);
}

void ThreadSums::add(const scan::Piece& piece, const scan::CounterSteps& steps) {
  const scan::Owners& owners = piece.owners;
  const std::span<const scan::Frame> frames = owners.frames;
  const trace::Window window = layout_.window;
  location_ = piece.location;
  ++pieces_;
  if (frames.empty() || !window.overlaps(frames[0].begin, frames[0].end)) return;
  now_ = frames[0].end;
  find_cells(piece);
  const bool has_counts = counts_.begin_piece(piece, steps, cells_.size());

  const auto is_before_window = [&](std::int64_t time) { return time < window.from; };
  std::uint32_t first = first_frame_not(frames, is_before_window);
  const scan::SampleHit* hit = std::ranges::partition_point(owners.hits, is_before_window, &scan::SampleHit::time);
  const std::int64_t* event = std::ranges::find_if_not(piece.times, is_before_window);
  const trace::Window whole = window.within({frames[0].begin, frames[0].end});
  const std::uint32_t first_bin = layout_.bin_at(whole.from);
  for (std::uint32_t bin = first_bin, last_bin = layout_.bin_at(whole.to); bin <= last_bin; ++bin) {
    if (bin != bin_) close_bin();
    bin_ = bin;
    const trace::Window time = layout_.time_of(bin);
    const auto is_in_bin = [&](std::int64_t at) { return layout_.is_before_end_of(bin, at); };
    find_open_frames(frames, first, time.from);
    const std::uint32_t end = first_frame_not(frames, is_in_bin);
    const auto new_frames = std::views::iota(std::exchange(first, end), end);

    used_cells_.push_back(cell_by_frame_[0]);
    cells_[cell_by_frame_[0]].self += whole.within(time).length();
    // A call that began before the window counts in its first bin.
    add_times(owners, open_frames_, time,
              [&](FrameKind kind) { return bin == first_bin && kind != FrameKind::sampled; });
    add_times(owners, new_frames, time, [](FrameKind kind) { return kind == FrameKind::call; });
    for (; hit != owners.hits.end() && is_in_bin(hit->time); ++hit) ++cells_[cell_by_frame_[hit->frame]].samples;
    if (!has_counts) continue;

    const auto first_event = static_cast<std::uint32_t>(event - piece.times.begin());
    event = std::find_if_not(event, piece.times.end(), is_in_bin);
    const auto end_event = static_cast<std::uint32_t>(event - piece.times.begin());
    const auto add_stay = [&](std::uint32_t index, std::uint32_t parent_cell) {
      counts_.add_stay(cell_by_frame_[index], parent_cell,
                       std::clamp(frames[index].begin_event, first_event, end_event),
                       std::clamp(frames[index].end_event, first_event, end_event));
    };
    add_stay(scan::Owners::outside, unkept_cell);
    for (const std::uint32_t index : open_frames_) add_stay(index, cell_by_frame_[frames[index].parent]);
    for (const std::uint32_t index : new_frames) add_stay(index, cell_by_frame_[frames[index].parent]);
    counts_.sum_stays();
  }
}

void ThreadSums::close_bin() {
  for (const std::uint32_t index : used_cells_) {
    Cell cell = std::exchange(cells_[index], {});
    if (index == unkept_cell) continue;
    const auto self = static_cast<std::int64_t>(cell.self);
    const std::span<Increase> counts = counts_.take(index);
    if (layout_.options.outside && nodes.name(index - 1) == names_.outside) {
      cell.inclusive = self;
      for (std::size_t i = 0; i < counts.size(); i += 2) counts[i] = counts[i + 1];
    }
    const auto is_something = [](const Increase& count) { return count.whole != 0 || count.real != 0; };
    // What only touches the edge of the bin gets no row.
    if (cell.calls == 0 && cell.samples == 0 && cell.inclusive == 0 && std::ranges::none_of(counts, is_something))
      continue;
    keys.push_back({bin_, index - 1});
    rows.sums.push_back({cell.calls, cell.samples, cell.inclusive, self});
    rows.add_counts(rows.size() - 1, counts);
  }
  used_cells_.clear();
}

void ThreadSums::clear() {
  keys.clear();
  rows.sums.clear();
  rows.counts.clear();
  counts_.clear();
  location_ = nullptr;
  now_ = INT64_MIN;
  pieces_ = 0;
}

}  // namespace otfmill::analysis
