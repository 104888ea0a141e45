// Each piece is replayed on its own. The calls that are open at its start are entered anew at the time where the
// piece before stopped, and those still open at its end are left there. The same happens at the edge of each bin, so
// that pieces, bins and the window all cut calls in one way. A plain profile needs that only for its counters.

#include "analysis/profile/consumer.hpp"

#include <algorithm>
#include <mutex>

#include "analysis/kept_names.hpp"
#include "analysis/profile/whole_calls.hpp"

namespace otfmill::analysis {
namespace {

/// Where the replay of a location has got to.
struct ReplayPosition {
  std::int64_t time = trace::Window{}.from;    ///< Of the last event.
  std::int64_t latest = trace::Window{}.from;  ///< The same, unless time ran backwards. Kept only if calls are cut.
  std::vector<Value> readings;                 ///< By counter: its last sample, if it had one.
};

struct SharedProfile {
  ProfileSums& sums;
  KeptNames names;
  std::vector<ReplayPosition> positions;   ///< By location.
  std::vector<std::uint64_t> pieces_left;  ///< By group.
  std::mutex adding{};
};

double increase_between(Value before, Value now) {
  if (before.type == ValueType::none) return 0;
  if (before.is_real() || now.is_real()) return now.to_double() - before.to_double();
  return static_cast<double>(static_cast<std::int64_t>(now.bits - before.bits));
}

class ProfileWorker : public scan::ScanWorker {
 public:
  ProfileWorker(SharedProfile& shared, bool salvage)
      : shared_(shared),
        layout_(shared.sums.layout),
        by_path_(layout_.options.by == ProfileBy::path),
        cuts_calls_(!layout_.window.is_whole() || layout_.bins() > 1),
        // Salvaging leaves gaps among a call's callers.
        whole_calls_(!cuts_calls_ && !by_path_ && !salvage),
        whole_(shared.names, layout_.counters.size()),
        rows_(layout_.counters.size()),
        counted_(layout_.counters.size()) {}

  void in_order(const scan::Piece& piece) override {
    ReplayPosition& position = shared_.positions[piece.location->index];
    position.readings.resize(counted_.size());
    start_ = position;
    if (piece.size() > 0) {
      position.time = piece.times.back();
      if (cuts_calls_)
        position.latest = std::max(position.latest, *std::max_element(piece.times.begin(), piece.times.end()));
    }
    note_last_readings(piece, position.readings);
    latest_ = position.latest;
    if (piece.last) position = {};
  }

  void process(const scan::Piece& piece) override {
    const bool counts = std::find(sampled_.begin(), sampled_.end(), 1) != sampled_.end();
    if (piece.size() > 0 && (counts || !whole_calls_)) replay(piece, counts);
    if (whole_calls_) {
      std::fill(rows_.sums.begin(), rows_.sums.end(), CallSums{});
      whole_.sum(piece);
    }
    hand_in(layout_.group_of[piece.location->index]);
    rows_.clear();
    for (const base::KeyIndex::Key node : nodes_.keys()) {
      if (!by_path_) cell_by_name_[node.second] = unkept;
    }
    nodes_.clear();
  }

 private:
  /// Node `n` of the piece has cell `n + 1`. Cell 0 takes the time outside calls, and in calls that are not kept.
  static constexpr std::uint32_t unkept = 0;

  struct Cell {
    CallSums sums;
    std::uint32_t open = 0;  ///< More than 1 under recursion.
    bool in_bin = false;
  };

  struct Frame {
    std::uint32_t cell = unkept;
    std::uint32_t path = no_node;  ///< The node of the innermost kept call.
  };

  void hand_in(std::uint32_t group) {
    const std::lock_guard lock(shared_.adding);
    ProfileSums& sums = shared_.sums;
    sums.add_sampled(sampled_);
    sums.add(group, nodes_.keys(), rows_);
    sums.add(group, whole_.nodes(), whole_.rows());
    if (--shared_.pieces_left[group] == 0) sums.finish(group);
  }

  [[nodiscard]] ProfileLayout::Member member_of(const scan::Sample& sample) const {
    return sample.member < layout_.members.size() ? layout_.members[sample.member] : ProfileLayout::Member{};
  }

  void note_last_readings(const scan::Piece& piece, std::vector<Value>& readings) {
    sampled_.assign(readings.size(), 0);
    std::size_t missing = readings.size();
    for (std::size_t index = piece.samples.size(); missing > 0 && index-- > 0;) {
      const std::uint32_t counter = member_of(piece.samples[index]).counter;
      if (counter == ProfileLayout::no_counter || sampled_[counter] != 0) continue;
      readings[counter] = piece.samples[index].value();
      sampled_[counter] = 1;
      --missing;
    }
  }

  void replay(const scan::Piece& piece, bool counts) {
    cells_.assign(1, {.in_bin = true});
    counts_.assign(rows_.width, 0);
    stack_.assign(1, {});
    for (const scan::OpenCall& call : piece.open_before) {
      stack_.push_back(frame_of(call.event == 0 ? KeptNames::dropped : shared_.names[call.region]));
    }
    begin_bin(bin_at(start_.latest), start_.time);
    if (counts)
      replay_events<true>(piece);
    else
      replay_events<false>(piece);
    if (cuts_calls_) pass_edges(latest_);
    end_bin(piece.times.back());
  }

  template <bool Counting>
  void replay_events(const scan::Piece& piece) {
    const scan::Sample* sample = piece.samples.begin();
    for (std::size_t event = 0; event < piece.size(); ++event) {
      const std::int8_t step = piece.steps[event];
      if (!Counting && step == 0) continue;
      if (piece.times[event] > bin_.to) [[unlikely]]
        pass_edges(piece.times[event]);
      // OTF2 puts a counter's sample right before its Enter or Leave.
      for (; Counting && sample != piece.samples.end() && sample->event == event; ++sample) count(*sample);
      if (step == 0) continue;
      run_until(std::max(piece.times[event], bin_.from));
      if (step > 0) {
        stack_.push_back(frame_of(shared_.names[piece.regions[event]]));
        enter<Counting>(stack_.back().cell, 1);
      } else if (stack_.size() > 1) {
        leave<Counting>(stack_.back().cell);
        stack_.pop_back();
      }
    }
  }

  Frame frame_of(std::uint32_t name) {
    const std::uint32_t parent = stack_.back().path;
    if (name == KeptNames::dropped) return {unkept, parent};
    if (by_path_) {
      const std::uint32_t cell = cell_of({parent, name});
      return {cell, cell - 1};
    }
    if (name >= cell_by_name_.size()) cell_by_name_.resize(name + 1, unkept);
    if (cell_by_name_[name] == unkept) cell_by_name_[name] = cell_of({no_node, name});
    return {cell_by_name_[name], no_node};
  }

  std::uint32_t cell_of(base::KeyIndex::Key node) {
    const std::uint32_t cell = nodes_.number_of(node) + 1;
    if (cell == cells_.size()) {
      cells_.emplace_back();
      counts_.resize(counts_.size() + rows_.width);
    }
    return cell;
  }

  void run_until(std::int64_t time) {
    cells_[stack_.back().cell].sums.self += static_cast<std::uint64_t>(time) - now_;
    now_ = static_cast<std::uint64_t>(time);
  }

  template <bool Counting>
  void enter(std::uint32_t index, std::uint64_t calls) {
    Cell& cell = cells_[index];
    if (!cell.in_bin) [[unlikely]] {
      cell.in_bin = true;
      cells_in_bin_.push_back(index);
    }
    cell.sums.calls += calls;
    if (cell.open++ > 0) return;
    cell.sums.inclusive -= now_;
    for (std::size_t i = 0; Counting && i < counted_.size(); ++i) counts_[index * rows_.width + 2 * i] -= counted_[i];
  }

  template <bool Counting>
  void leave(std::uint32_t index) {
    Cell& cell = cells_[index];
    if (--cell.open > 0) return;
    cell.sums.inclusive += now_;
    for (std::size_t i = 0; Counting && i < counted_.size(); ++i) counts_[index * rows_.width + 2 * i] += counted_[i];
  }

  void count(const scan::Sample& sample) {
    const auto [counter, per_interval] = member_of(sample);
    if (counter == ProfileLayout::no_counter) return;
    Value& reading = start_.readings[counter];
    const double increase = per_interval ? sample.value().to_double() : increase_between(reading, sample.value());
    reading = sample.value();
    counted_[counter] += increase;
    counts_[stack_.back().cell * rows_.width + 2 * counter + 1] += increase;
  }

  /// -1 is before the window, and `bins()` after it. The outer bins reach to the window's ends.
  [[nodiscard]] std::int64_t bin_at(std::int64_t time) const {
    if (time < layout_.window.from) return -1;
    if (time > layout_.window.to) return layout_.bins();
    const auto inner_edges = layout_.edges.begin() + 1;
    return std::upper_bound(inner_edges, layout_.edges.end() - 1, time) - inner_edges;
  }

  [[nodiscard]] bool in_window() const { return bin_number_ >= 0 && bin_number_ < layout_.bins(); }

  void begin_bin(std::int64_t number, std::int64_t time, std::uint64_t calls = 0) {
    bin_number_ = number;
    if (number < 0) {
      bin_ = {.to = layout_.window.from - 1};
    } else if (!in_window()) {
      bin_ = {};
    } else {
      bin_ = layout_.window;
      if (number > 0) bin_.from = layout_.edges[number];
      if (number + 1 < layout_.bins()) bin_.to = layout_.edges[number + 1] - 1;
    }
    now_ = static_cast<std::uint64_t>(std::max(time, bin_.from));
    std::fill(counted_.begin(), counted_.end(), 0);
    for (std::size_t depth = 1; depth < stack_.size(); ++depth) enter<true>(stack_[depth].cell, calls);
  }

  void end_bin(std::int64_t time) {
    run_until(std::max(time, bin_.from));
    for (std::size_t depth = 1; depth < stack_.size(); ++depth) leave<true>(stack_[depth].cell);
    for (const std::uint32_t index : cells_in_bin_) {
      const auto counts = std::span(counts_).subspan(index * rows_.width, rows_.width);
      const CallSums& sums = cells_[index].sums;
      // A call that ends right at the start of a bin leaves no row there, but a tree needs all its callers.
      const bool empty = sums.calls == 0 && sums.inclusive == 0 && counts.empty() && !by_path_;
      if (in_window() && !empty) rows_.add({static_cast<std::uint32_t>(bin_number_), index - 1}, sums, counts);
      cells_[index] = {};
      std::fill(counts.begin(), counts.end(), 0);
    }
    cells_in_bin_.clear();
  }

  void pass_edges(std::int64_t time) {
    while (time > bin_.to) {
      const bool last = bin_number_ + 1 == layout_.bins();
      const std::int64_t edge = last ? bin_.to : bin_.to + 1;
      end_bin(edge);
      // Calls that began before the window count in its first bin.
      begin_bin(stack_.size() > 1 ? bin_number_ + 1 : bin_at(time), edge, bin_number_ < 0 ? 1 : 0);
    }
  }

  SharedProfile& shared_;
  const ProfileLayout& layout_;
  const bool by_path_;
  const bool cuts_calls_;
  const bool whole_calls_;
  WholeCalls whole_;

  // Of the piece.
  ReplayPosition start_;
  std::int64_t latest_ = 0;
  std::vector<std::uint8_t> sampled_;  ///< By counter.
  base::KeyIndex nodes_;
  std::vector<std::uint32_t> cell_by_name_;
  std::vector<Frame> stack_;
  SumRows rows_;

  // Of the part of the piece that lies in one bin.
  std::int64_t bin_number_ = 0;
  trace::Window bin_;
  std::uint64_t now_ = 0;
  std::vector<Cell> cells_;
  std::vector<double> counts_;  ///< For each cell, as in `SumRows`.
  std::vector<std::uint32_t> cells_in_bin_;
  std::vector<double> counted_;  ///< By counter: its increase so far.
};

std::vector<std::uint64_t> pieces_by_group(const scan::ScanPlan& plan, Planned planned, const ProfileLayout& layout) {
  std::vector<std::uint64_t> pieces(layout.groups.size());
  std::vector<bool> has_file(layout.group_of.size());
  for (const scan::EventFile& file : plan.files) {
    pieces[layout.group_of[file.location->index]] += file.end_chunk - file.first_chunk;
    has_file[file.location->index] = true;
  }
  for (std::size_t location = 0; planned == Planned::a_share && location < has_file.size(); ++location) {
    // A piece that never comes keeps the group open for the other shares.
    if (!has_file[location]) ++pieces[layout.group_of[location]];
  }
  return pieces;
}

}  // namespace

scan::ScanReport scan_profile(scan::ScanPlan plan, Planned planned, ProfileSums& sums,
                              const std::function<void(const Progress&)>& progress) {
  const ProfileLayout& layout = sums.layout;
  // The scan decodes samples only near its window. Counters need the ones before ours too, and nothing else needs any.
  plan.filter.window = layout.counters.empty() ? trace::Window{INT64_MAX, INT64_MAX} : trace::Window{};
  SharedProfile shared{.sums = sums,
                       .names = KeptNames(plan.archive.regions(), plan.filter.regions),
                       .positions = std::vector<ReplayPosition>(plan.archive.locations().size()),
                       .pieces_left = pieces_by_group(plan, planned, layout)};
  scan::ScanOptions options;
  options.stacks = true;
  options.progress = progress;
  std::deque<ProfileWorker> workers;
  return scan::scan_with(workers, plan, options, shared, plan.archive.salvage());
}

}  // namespace otfmill::analysis
