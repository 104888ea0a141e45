#include "analysis/profile/consumer.hpp"

#include "analysis/profile/thread_sums.hpp"

namespace otfmill::analysis {

/// Hands in a location's pieces together, since a call tree costs more to hand in than to fill.
class Profiler::PieceSummer final : public scan::Worker {
 public:
  explicit PieceSummer(Profiler& profiler)
      : profiler_(profiler), layout_(profiler.layout_), own_(layout_, profiler.names_) {}

  void in_order(const scan::Piece& piece) override {
    layout_.counters.find_steps(piece, profiler_.readings_[piece.location->index], steps_);
  }

  void process(const scan::Piece& piece) override {
    if (!own_.can_add(piece)) hand_in();
    own_.add(piece, steps_);
    held_.group = layout_.group_of[piece.location->index];
    held_.is_present |= piece.location->type != LocationType::metric && piece.size() > 0;
    // A group with damage stays open until it is known whether it counts.
    const bool was_damaged = profiler_.scanner_.archive().findings().sound_until.contains(piece.location->id);
    held_.pieces += piece.findings.damage.empty() && !was_damaged ? 1 : 0;
    held_.failed_readings += steps_.failed_readings;
    held_.falls += steps_.falls;
    for (std::size_t counter = 0; counter < sampled_.size(); ++counter)
      sampled_[counter] |= steps_.by_counter[counter].empty() ? 0 : 1;
  }

  void hand_in() override {
    if (!held_.group) return;
    own_.close_bin();
    const std::lock_guard lock(profiler_.adding_);
    ProfileSums& sums = profiler_.sums_;
    sums.nodes.adopt(own_.nodes, {}, shared_nodes_);
    for (auto& [bin, node] : own_.keys) node = shared_nodes_[node];
    profiler_.pieces_left_[*held_.group] -= held_.pieces;
    const bool closes = profiler_.pieces_left_[*held_.group] == 0 && layout_.sums_processes();
    if (held_.is_present || !own_.keys.empty())
      sums.add(*held_.group, own_.keys, own_.rows, closes);
    else if (closes)
      sums.close(*held_.group);
    for (std::size_t counter = 0; counter < sampled_.size(); ++counter) sums.sampled[counter] |= sampled_[counter];
    sums.failed_readings += held_.failed_readings;
    sums.falls += held_.falls;
    own_.clear();
    held_ = {};
  }

 private:
  /// About the pieces that are not handed in yet.
  struct Held {
    std::optional<std::uint32_t> group;
    std::uint64_t pieces = 0;
    bool is_present = false;
    std::uint64_t failed_readings = 0;
    std::uint64_t falls = 0;
  };

  Profiler& profiler_;
  const ProfileLayout& layout_;
  ThreadSums own_;
  std::vector<std::uint32_t> shared_nodes_;  ///< For each of its own.
  Held held_;
  scan::CounterSteps steps_;
  std::vector<std::uint8_t> sampled_ = std::vector<std::uint8_t>(layout_.counters.size());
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
  return {.totals = {{2 * layout_.counters.size()}}, .sampled = std::vector<std::uint8_t>(layout_.counters.size())};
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
    if (!is_damaged[group]) sums_.close(group);
  }
  while (!sums_.groups.empty()) sums_.close_damaged(sums_.groups.begin()->first);
  sums_.add_missing_callers();
}

}  // namespace otfmill::analysis
