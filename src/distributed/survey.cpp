#include "distributed/survey.hpp"

#include <algorithm>
#include <deque>

#include "base/threads.hpp"
#include "format/limits.hpp"
#include "scan/piece_decoder.hpp"

namespace otfmill::distributed {
namespace {

/// Not thread-safe: use one per thread.
class ChunkSurveyor {
 public:
  ChunkSurveyor(const scan::ScanPlan& plan, const scan::DecodeOptions& options, trace::Window window)
      : plan_(plan), decoder_(plan.archive, options, window, found_again_by_the_scan_) {}

  Survey survey(scan::ScanPlan::Chunk chunk, const trace::LocalDefinitions& local) {
    decoder_.read(*plan_.files[chunk.file].location, plan_.extent(chunk));
    decoder_.decode(local, piece_);
    const format::ChunkReader& reader = decoder_.chunk();
    piece_.first_event = reader.header().first_event;
    Survey survey{.sound = !reader.fault() && reader.count_matches_header() && piece_.first_event != 0,
                  .first_event = piece_.first_event,
                  .next_event = piece_.first_event + piece_.size()};
    if (!survey.sound || piece_.size() == 0) return survey;
    survey.last_ticks = reader.frames().ticks.back();
    survey.last_time = piece_.times.back();
    survey.calls = loose_ends_of(piece_, plan_.archive.regions());
    return survey;
  }

 private:
  const scan::ScanPlan& plan_;
  trace::Findings found_again_by_the_scan_;
  scan::PieceDecoder decoder_;
  scan::Piece piece_;
};

}  // namespace

void Survey::append(const Survey& later) {
  sound = sound && later.sound && later.first_event == next_event;
  if (!sound) return;
  next_event = later.next_event;
  if (later.last_ticks) {
    last_ticks = later.last_ticks;
    last_time = later.last_time;
  }
  calls.append(later.calls);
  sound = calls.enters.size() <= format::limits::max_call_depth;
}

Survey survey_last_file(const scan::ScanPlan& plan, const trace::Choice& visible_regions,
                        const Team::ProgressCallback& progress) {
  const scan::EventFile& file = plan.files.back();
  trace::LocalDefinitions local(plan.archive);
  trace::Findings found_again_by_the_scan;
  if (file.has_definitions && !local.read(*file.location, found_again_by_the_scan)) return {.sound = false};

  // Outside its window a decoder passes over all but Enters and Leaves. Damage to the rest matters here only when
  // salvaging: otherwise it ends the job as soon as the scan meets it.
  constexpr trace::Window never{INT64_MAX, INT64_MIN};
  const scan::DecodeOptions options{.visible_regions = visible_regions};
  std::deque<ChunkSurveyor> surveyors;
  for (unsigned thread = 0; thread < plan.threads; ++thread)
    surveyors.emplace_back(plan, options, plan.archive.salvage() ? plan.filter.window : never);

  const auto file_index = static_cast<std::uint32_t>(plan.files.size() - 1);
  const std::uint64_t chunks_at_once = std::uint64_t{16} * plan.threads;
  Survey whole;
  for (std::uint64_t first = file.first_chunk; first < file.end_chunk && whole.sound; first += chunks_at_once) {
    std::vector<Survey> surveys(std::min(chunks_at_once, file.end_chunk - first));
    base::parallel_for(surveys.size(), plan.threads, [&](std::size_t index, unsigned thread) {
      surveys[index] = surveyors[thread].survey({file_index, first + index}, local);
      if (thread == 0) progress({});
    });
    if (first == file.first_chunk) whole = Survey::before(surveys.front().first_event);
    for (const Survey& survey : surveys) whole.append(survey);
  }
  return whole;
}

void hand_over(std::span<Share> shares, std::span<const Survey> surveys) {
  // These describe the location that is being split, up to the end of `giver`'s stretch.
  Share* giver = nullptr;
  std::uint64_t first_chunk = 0;
  Survey so_far;
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    Share& share = shares[rank];
    if (share.stretches.empty()) continue;
    const bool passes_through = giver != nullptr && share.stretches.size() == 1 && share.hands_over;
    if (giver != nullptr && so_far.sound) {
      share.handover = {first_chunk, so_far.next_event, so_far.last_ticks, so_far.last_time, so_far.calls.enters};
    } else if (giver != nullptr) {
      giver->stretches.back().end_chunk = share.stretches.front().end_chunk;
      share.stretches.erase(share.stretches.begin());
      if (passes_through) continue;
    }
    giver = share.hands_over ? &share : nullptr;
    if (giver == nullptr) continue;
    if (!passes_through) {
      first_chunk = share.stretches.back().first_chunk;
      so_far = Survey::before(first_chunk == 0 ? 1 : surveys[rank].first_event);
    }
    so_far.append(surveys[rank]);
  }
}

}  // namespace otfmill::distributed
