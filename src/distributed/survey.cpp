#include "distributed/survey.hpp"

#include <algorithm>

#include "format/limits.hpp"
#include "scan/call_replay.hpp"
#include "scan/scan.hpp"

namespace otfmill::distributed {
namespace {

bool has_only_plain_owners(const scan::Piece& piece) {
  using enum EventKind;
  const auto takes_time = [](std::uint8_t code) {
    return std::ranges::count(
               std::array{buffer_flush, calling_context_enter, calling_context_leave, calling_context_sample},
               EventKind{code}) > 0;
  };
  return std::is_sorted(piece.times.begin(), piece.times.end()) && std::ranges::none_of(piece.codes, takes_time);
}

/// Ends a survey that can be of no use any more.
struct Unsound : std::exception {};

class Surveyor final : public scan::Consumer {
 public:
  Surveyor(const trace::Archive& archive, const FilePart& part, bool with_owners)
      : Consumer({{.events = {EventKind::thread_task_switch, EventKind::omp_task_switch}},
                  std::vector(archive.locations().size(), scan::Reach::selected)}),
        surveys(part.end_chunk - part.first_chunk, {.sound = false}),
        regions_(archive.regions()),
        first_chunk_(part.first_chunk),
        with_owners_(with_owners) {}

  void process(const scan::Piece& piece) override {
    const std::uint64_t first = piece.bytes->first_declared();
    Survey& survey = surveys[piece.chunk - first_chunk_] = {.first_event = first, .next_event = first + piece.size()};
    survey.sound = piece.findings.damage.empty() && piece.bytes->count_matches_header() && first != 0 &&
                   !scan::switches_tasks(piece) && piece.findings.count(trace::Anomaly::wild_time) == 0;
    survey.sound &= !with_owners_ || has_only_plain_owners(piece);
    if (!survey.sound) throw Unsound();
    if (piece.size() == 0) return;
    survey.last_ticks = piece.bytes->frames().ticks.back();
    survey.last_time = piece.times.back();
    for (std::size_t event = 0; event < piece.size() && survey.sound; ++event) {
      if (piece.steps[event] != 0)
        survey.add({first + event, piece.times[event], 0, piece.regions[event], piece.steps[event] > 0}, regions_);
    }
    // Each rank numbers undefined regions in its own way.
    survey.sound &=
        std::ranges::all_of(survey.ends, [&](const auto& end) { return end.region < regions_.defined().size(); });
  }

  std::vector<Survey> surveys;  ///< By chunk.

 private:
  const trace::Regions& regions_;
  std::uint64_t first_chunk_;
  bool with_owners_;
};

/// Nothing unless the survey is sound, and leaves only open calls.
std::optional<scan::Handover> handover_after(const Survey& survey) {
  if (!survey.sound || (!survey.ends.empty() && !survey.ends[0].enters)) return std::nullopt;
  scan::Handover handover{survey.next_event, survey.last_ticks, survey.last_time};
  for (std::size_t depth = 1; depth <= survey.ends.size(); ++depth) {
    const Survey::LooseEnd& enter = survey.ends[depth - 1];
    const std::int64_t until = depth < survey.ends.size() ? survey.ends[depth].time - survey.ends[depth].in_calls
                                                          : survey.last_time - survey.in_calls;
    handover.stack.push_back({.event = enter.event,
                              .parent = depth > 1 ? survey.ends[depth - 2].event : 0,
                              .start = enter.time,
                              .self = until - enter.time,
                              .region = enter.region,
                              .depth = static_cast<std::int32_t>(depth)});
  }
  return handover;
}

}  // namespace

void Survey::add(LooseEnd end, const trace::Regions& regions) {
  end.in_calls += std::exchange(in_calls, 0);
  if (end.enters || ends.empty() || !ends.back().enters) return ends.push_back(end);
  sound &= regions.same_name(ends.back().region, end.region);
  in_calls = ends.back().in_calls + end.time - ends.back().time;
  ends.pop_back();
}

void Survey::append(const Survey& later, const trace::Regions& regions) {
  sound = sound && later.sound && later.first_event == next_event;
  if (!sound) return;
  next_event = later.next_event;
  if (later.last_ticks) {
    last_ticks = later.last_ticks;
    last_time = later.last_time;
  }
  for (const LooseEnd& end : later.ends) add(end, regions);
  in_calls += later.in_calls;
  sound &= ends.size() <= format::limits::max_call_depth;
}

Survey survey_last_part(const trace::Archive& archive, const Share& share, unsigned threads, bool with_owners,
                        const Team::ProgressCallback& progress) {
  Surveyor surveyor(archive, share.parts.back(), with_owners);
  try {
    scan::scan(plan_share(archive, {.parts = {share.parts.back()}}, threads), std::array<scan::Consumer*, 1>{&surveyor},
               {}, [&](const Progress& /*progress*/) { progress({}); });
  } catch (const Unsound&) {
    return {.sound = false};
  }
  Survey whole = Survey::before(surveyor.surveys.front().first_event);
  for (const Survey& survey : surveyor.surveys) whole.append(survey, archive.regions());
  return whole;
}

void hand_over(std::span<Share> shares, std::span<const Survey> surveys, const trace::Regions& regions) {
  Survey so_far;  // Of the location that is being split.
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    Share& share = shares[rank];
    if (share.takes_over) share.handover = handover_after(so_far);
    if (!share.hands_over) continue;
    if (share.parts.back().first_chunk == 0) so_far = Survey::before(1);
    so_far.append(surveys[rank], regions);
  }
}

}  // namespace otfmill::distributed
