#include "record/finish.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>

#include "format/anchor.hpp"
#include "format/chunk_writer.hpp"
#include "format/file.hpp"
#include "otfmill/error.hpp"
#include "record/clock_correction.hpp"
#include "record/global_definitions.hpp"
#include "record/journal.hpp"
#include "record/last_chunk.hpp"
#include "record/output_folder.hpp"

namespace otfmill::record {
namespace {

using Journals = std::map<std::int64_t, Journal>;

Journals read_journals(const RecordingPaths& paths) {
  Journals journals;
  for (const std::string& folder : process_folders(paths)) {
    const std::string path = ProcessPaths{folder}.journal();
    Journal journal = read_journal(path);
    const bool same_job = journals.empty() || journals.begin()->second.ranks == journal.ranks;
    if (!same_job || folder != paths.process(journal.rank)) throw DamageError(path + ": it belongs to another run");
    journals.emplace(journal.rank, std::move(journal));
  }
  if (journals.empty()) throw DamageError(paths.unfinished() + ": the run died before any rank had recorded");
  return journals;
}

/// A record lies within one chunk, and the longest are the lists of ranks and the mapping tables.
std::uint64_t definition_chunk_bytes(const Journals& journals) {
  std::uint64_t longest = journals.begin()->second.ranks;
  for (const auto& [rank, journal] : journals)
    longest = std::max({longest, journal.strings.size(), journal.regions.size(), journal.comms.size()});
  constexpr std::uint64_t most_that_otf2_allows = std::uint64_t{16} << 20;
  return std::clamp(std::bit_ceil(longest * format::max_packed_bytes), event_chunk_bytes, most_that_otf2_allows);
}

class ArchiveAssembly {
 public:
  ArchiveAssembly(RecordingPaths paths, const Journals& journals)
      : paths_(std::move(paths)),
        journals_(journals),
        reference_(journals.begin()->second),
        definitions_(reference_.ranks) {
    anchor_.event_chunk_bytes = event_chunk_bytes;
    anchor_.definition_chunk_bytes = definition_chunk_bytes(journals);
    anchor_.creator = "otfmill " OTFMILL_RECORDER_VERSION;
    result_.ranks = reference_.ranks;
  }

  FinishedRecording run() {
    make_folders(paths_.archive().stem);
    for (std::int64_t rank = 0; rank < reference_.ranks; ++rank) {
      const auto found = journals_.find(rank);
      if (found == journals_.end()) result_.missing_ranks.push_back(rank);
      add_process(rank, found == journals_.end() ? Journal{.host = "unknown"} : found->second);
    }
    anchor_.definition_count =
        definitions_.write(paths_.archive().definitions(), anchor_.definition_chunk_bytes, clock_properties());
    write_anchor();
    remove_tree(paths_.unfinished());
    return result_;
  }

 private:
  void add_process(std::int64_t rank, const Journal& journal) {
    if (!journal.ended) anchor_.description = "Recovered from a run that did not finish";
    const ClockCorrection correction = correction_of(journal);
    const std::vector<definition::MappingTable> tables = definitions_.add_process(rank, journal);

    // The first thread comes last, since its ProgramEnd must follow all the events of the process.
    std::uint64_t end = journal.clock.empty() ? 0 : journal.clock.back().ticks;
    std::vector<std::uint64_t> events(std::max(journal.threads, 1U));
    for (auto thread = static_cast<std::uint32_t>(events.size()); thread-- > 0;) {
      events[thread] = complete_event_file(rank, journal, thread, end);
      write_local_definitions(location_of(rank, thread), tables, correction);
    }
    for (std::uint32_t thread = 0; thread < events.size(); ++thread) {
      definitions_.add_thread(rank, thread, events[thread]);
      result_.events += events[thread];
      ++anchor_.location_count;
    }
    if (journal.clock.empty()) return;
    begin_ = std::min(begin_, correction(journal.clock.front().ticks));
    end_ = std::max(end_, correction(end));
  }

  /// Returns the number of events, and moves `end` up to the time of the last.
  std::uint64_t complete_event_file(std::int64_t rank, const Journal& journal, std::uint32_t thread,
                                    std::uint64_t& end) {
    const ProcessPaths process{paths_.process(rank)};
    const std::string path = paths_.archive().events(location_of(rank, thread));
    const std::string full_chunks = process.full_chunks(thread);
    // They are not there if the thread filled no chunk, or if an earlier attempt has moved them.
    if (std::rename(full_chunks.c_str(), path.c_str()) != 0 && errno != ENOENT)
      format::throw_file_error(full_chunks, "move", errno);

    LastChunk last = thread < journal.threads ? LastChunk(process.tail(thread), path) : LastChunk();
    end = std::max(end, last.last_ticks());
    if (last.events() > 0 && last.cut_short())
      last.add(last.last_ticks(), event::MeasurementOnOff{MeasurementMode::off});
    constexpr std::int64_t unknown_exit_status = INT64_MIN;
    if (last.events() > 0 && thread == 0) last.add(end, event::ProgramEnd{unknown_exit_status});
    if (!last.cut_short() && last.open_region().value < journal.regions.size())
      result_.open_calls.push_back({rank, thread, journal.regions[last.open_region().value].name});
    last.write_to(path);
    return last.events();
  }

  void write_local_definitions(LocationId location, const std::vector<definition::MappingTable>& tables,
                               const ClockCorrection& correction) const {
    format::ChunkWriter writer(paths_.archive().definitions(location), anchor_.definition_chunk_bytes);
    for (const definition::MappingTable& table : tables) writer.write(detail::pack(table));
    for (const definition::ClockOffset& offset : correction.offsets()) writer.write(detail::pack(offset));
    writer.finish();
  }

  [[nodiscard]] ClockCorrection correction_of(const Journal& journal) const {
    const auto leader = journals_.find(journal.clock_leader);
    return leader == journals_.end() ? ClockCorrection()
                                     : ClockCorrection(leader->second, ticks_per_second(reference_));
  }

  [[nodiscard]] definition::ClockProperties clock_properties() const {
    const double rate = ticks_per_second(reference_);
    const ClockReading& known = reference_.clock.front();
    const auto ticks_before = static_cast<double>(correction_of(reference_)(known.ticks) - begin_);
    return {
        .timer_resolution = static_cast<std::uint64_t>(std::llround(rate)),
        .global_offset = begin_,
        .trace_length = end_ - begin_,
        .realtime_timestamp = static_cast<std::uint64_t>(known.realtime_ns - std::llround(ticks_before / rate * 1e9))};
  }

  /// An anchor says that the archive is whole, so it appears in one step.
  void write_anchor() {
    anchor_.trace_id = std::hash<std::string>{}(reference_.host) ^ reference_.clock.front().realtime_ns;
    const std::string draft = paths_.unfinished() + "/anchor";
    format::write_file(draft, format::encode_anchor(anchor_));
    if (std::rename(draft.c_str(), paths_.archive().anchor().c_str()) != 0)
      format::throw_file_error(paths_.archive().anchor(), "create", errno);
  }

  RecordingPaths paths_;
  const Journals& journals_;
  const Journal& reference_;
  GlobalDefinitions definitions_;
  format::Anchor anchor_;
  std::uint64_t begin_ = UINT64_MAX;
  std::uint64_t end_ = 0;
  FinishedRecording result_;
};

}  // namespace

FinishedRecording finish_recording(const RecordingPaths& paths, MissingRanks missing) {
  if (exists(paths.archive().anchor()))
    throw FileError(paths.archive().anchor() + ": this recording is finished already");
  if (!exists(paths.unfinished())) throw FileError(paths.directory + ": there is no unfinished recording here");
  refuse_if_running(paths);

  const Journals journals = read_journals(paths);
  const std::int64_t ranks = journals.begin()->second.ranks;
  if (missing == MissingRanks::refuse && std::ssize(journals) < ranks) {
    throw FileError(paths.unfinished() + ": only " + std::to_string(journals.size()) + " of " + std::to_string(ranks) +
                    " ranks are here; if each host has such a folder, copy them into one");
  }
  return ArchiveAssembly(paths, journals).run();
}

}  // namespace otfmill::record
