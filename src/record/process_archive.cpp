#include "record/process_archive.hpp"

#include <algorithm>

#include "format/chunk_writer.hpp"
#include "record/event_file.hpp"
#include "record/file_system.hpp"

namespace otfmill::record {
namespace {

void note_outcome(const EventFile& file, std::uint32_t thread, const Journal& journal, ProcessEvents& process) {
  if (!file.damage().empty()) {
    const std::string& cause =
        file.last_events().lacks_definition && !journal.damage.empty() ? journal.damage : file.damage();
    process.losses.push_back(cause + "; rank " + std::to_string(journal.rank) +
                             (thread == 0 ? "" : ", thread " + std::to_string(thread) + ",") + " keeps its first " +
                             std::to_string(file.events()) + " events");
  }
  if (file.cut_short()) return;
  if (file.tail_is_copy() && !journal.ended) process.may_lack_last_second = true;
  const std::vector<RegionId>& open = file.last_events().open_regions;
  const ThreadPosition position{thread, open.empty() ? RegionId{} : open.back(), file.last_events().last_context};
  if (position.open_call.defined() || (position.context.id.defined() && !file.thread_ended() && !journal.ended))
    process.positions.insert(process.positions.begin(), position);
}

}  // namespace

std::uint64_t LocalDefinitions::most_bytes() const {
  constexpr std::uint64_t all_but_the_ids = 1024;
  constexpr std::uint64_t packed_id_bytes = 1 + sizeof(std::uint32_t);
  std::uint64_t bytes = all_but_the_ids;
  for (const definition::MappingTable& table : tables) bytes += table.id_map.size() * packed_id_bytes;
  return bytes;
}

ProcessEvents write_event_files(const RecordingPaths& paths, std::int64_t rank, const Journal& journal) {
  const ProcessPaths files{paths.process(rank)};
  // A journal that was shortened may not list every thread.
  std::uint32_t threads = journal.usable() ? journal.threads : 0;
  while (journal.usable() && exists(files.tail(threads))) ++threads;

  ProcessEvents process;
  EventTotals& totals = process.totals;
  totals.events.resize(std::max(threads, 1U));
  totals.end_ticks = journal.usable() ? journal.clock.back().ticks : 0;
  // The first thread comes last, since its ProgramEnd must follow all the events of the process.
  for (auto thread = static_cast<std::uint32_t>(totals.events.size()); thread-- > 0;) {
    const std::string path = paths.archive().events(location_of(rank, thread));
    EventFile file = thread < threads ? EventFile(path, files, thread, journal) : EventFile(path);
    // A thread that the journal does not list may have died while its files were being made.
    if (thread < journal.threads || file.events() > 0 || file.last_events().lacks_definition)
      note_outcome(file, thread, journal, process);
    if (file.events() > 0) {
      const std::uint64_t last_ticks = file.last_events().last_ticks;
      totals.end_ticks = std::max(totals.end_ticks, last_ticks);
      if (file.cut_short()) file.add(last_ticks, event::MeasurementOnOff{MeasurementMode::off});
      constexpr std::int64_t unknown_exit_status = INT64_MIN;
      if (thread == 0) file.add(totals.end_ticks, event::ProgramEnd{unknown_exit_status});
    }
    file.write();
    totals.events[thread] = file.events();
  }
  if (process.losses.empty() && !journal.damage.empty()) {
    process.losses.push_back(journal.damage + "; rank " + std::to_string(rank) +
                             (journal.usable() ? " keeps all its events" : " has no events"));
  }
  return process;
}

void write_local_definitions(const RecordingPaths& paths, std::int64_t rank, std::size_t threads,
                             const LocalDefinitions& definitions) {
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    // A file's last chunk is not padded, so a file of one chunk does not depend on the size of chunks.
    format::ChunkWriter writer(paths.archive().definitions(location_of(rank, thread)), largest_chunk_bytes);
    for (const definition::MappingTable& table : definitions.tables) writer.write(detail::pack(table));
    for (const definition::ClockOffset& offset : definitions.offsets) writer.write(detail::pack(offset));
    writer.finish();
  }
}

}  // namespace otfmill::record
