#include "jobs/cut/cut.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.hpp"
#include "jobs/archive_writer.hpp"
#include "jobs/cut/location_cutter.hpp"
#include "jobs/cut/whole_operations.hpp"
#include "otfmill/error.hpp"
#include "scan/scanner.hpp"
#include "trace/earlier_damage.hpp"

namespace otfmill::jobs {
namespace {

using Exceptions = std::vector<std::vector<std::uint64_t>>;

class Cutter final : public scan::Consumer {
 public:
  Cutter(const scan::Scanner& scanner, const CutFrame& frame, const Exceptions& exceptions, const ArchiveWriter& writer)
      : Consumer({.contents = scan::Contents::everything(scan::CallDetail::checked, scanner.filter().window),
                  .order = scan::Order::whole_locations}),
        written(exceptions.size()),
        frame_(frame),
        exceptions_(exceptions),
        writer_(writer),
        cutters_(exceptions.size()) {}

  void in_order(const scan::Piece& piece) override {
    const std::uint32_t index = piece.location->index;
    std::unique_ptr<LocationCutter>& cutter = cutters_[index];
    if (piece.first)
      cutter = std::make_unique<LocationCutter>(frame_, exceptions_[index], writer_.events_of(piece.location->id));
    cutter->add(piece);
    if (piece.last) written[index] = std::exchange(cutter, nullptr)->finish();
  }

  /// By location; nothing for one that was not read.
  std::vector<std::optional<CutLocation>> written;

 private:
  const CutFrame& frame_;
  const Exceptions& exceptions_;
  const ArchiveWriter& writer_;
  std::vector<std::unique_ptr<LocationCutter>> cutters_;
};

/// The origin stays, so that times are those of the source. The declared length ends with the window, or with the
/// samples after it.
std::vector<format::Record> definitions_for(const trace::Archive& archive, const trace::Filter& filter, Ticks latest) {
  std::vector<format::Record> records;
  archive.definitions().each([&](const format::Record& record) { records.push_back(record); });
  if (filter.window.to == trace::Window{}.to) return records;
  const Ticks end = std::max({archive.clock().last_tick_at(filter.window.to), archive.clock().origin, latest});
  for (format::Record& record : records) {
    if (!detail::holds<definition::ClockProperties>(record)) continue;
    auto clock = detail::unpack<definition::ClockProperties>(record);
    clock.trace_length = std::min(clock.trace_length, end.value - archive.clock().origin.value);
    record = detail::pack(clock);
  }
  return records;
}

/// The anchor's properties that promise readers all events of some kinds, with those kinds.
std::vector<std::pair<std::string_view, scan::EventKinds>> completeness_properties() {
  using enum EventKind;
  return {{"OTF2::MPI_COMMUNICATION_COMPLETE",
           {mpi_send, mpi_isend, mpi_isend_complete, mpi_recv, mpi_irecv_request, mpi_irecv, mpi_request_cancelled,
            mpi_mrecv, mpi_imrecv, mpi_collective_begin, mpi_collective_end, non_blocking_collective_request,
            non_blocking_collective_complete}},
          {"OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
           {thread_fork, thread_join, thread_team_begin, thread_team_end, omp_fork, omp_join}},
          {"OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", {thread_create, thread_begin, thread_wait, thread_end}},
          {"OTF2::THREAD_LOCK_EVENT_COMPLETE",
           {thread_acquire_lock, thread_release_lock, omp_acquire_lock, omp_release_lock}}};
}

/// What a location held that was not read, or not whole, is unknown.
scan::EventKinds incomplete_kinds(const scan::Scanner& scanner, std::span<const std::optional<CutLocation>> written) {
  if (!scanner.report().findings.survivors.empty()) return scan::EventKinds::every();
  scan::EventKinds kinds;
  for (const trace::Location& location : scanner.archive().locations()) {
    if (const auto& cut = written[location.index])
      kinds |= cut->incomplete;
    else if (scanner.filter().locations[location.index] == 0 && location.type != LocationType::metric)
      return scan::EventKinds::every();
  }
  return kinds;
}

/// What a user might expect the selection to keep, or to remove.
base::Notes selection_notes(const trace::Archive& archive, const trace::Filter& filter) {
  const trace::Locations& locations = archive.locations();
  std::set<std::string_view> hosts;
  for (const trace::Location& location : locations) {
    if (filter.locations[location.index] != 0) hosts.insert(locations.host_name(location));
  }
  const auto lost_sensors = std::ranges::count_if(locations, [&](const trace::Location& location) {
    return location.type == LocationType::metric && location.declared_events > 0 &&
           filter.locations[location.index] == 0 && hosts.contains(locations.host_name(location));
  });
  base::Notes notes;
  if (lost_sensors > 0) {
    notes.push_back(
        {base::Note::Kind::assumption, "the selection leaves out " + base::counted(lost_sensors, "location") +
                                           " of sensors on its own hosts, so the cut may lack their energy"});
  }
  if (!filter.regions.is_whole() && !archive.calling_contexts().empty())
    notes.push_back(
        {base::Note::Kind::assumption, "sampled call stacks stay whole, also the regions that are not selected"});
  return notes;
}

/// libotf2 takes no smaller chunks.
format::Anchor anchor_for(const trace::Archive& archive) {
  constexpr std::uint64_t smallest_chunk = std::uint64_t{256} << 10;
  format::Anchor anchor = archive.anchor();
  anchor.event_chunk_bytes = std::max(anchor.event_chunk_bytes, smallest_chunk);
  anchor.definition_chunk_bytes = std::max(anchor.definition_chunk_bytes, smallest_chunk);
  return anchor;
}

/// What later analyses of the cut must know, and its events do not tell.
void describe_cut(const scan::Scanner& scanner, std::span<const std::optional<CutLocation>> written,
                  ArchiveWriter& writer) {
  const trace::Archive& archive = scanner.archive();
  const trace::Window window = scanner.filter().window;
  if (!window.is_whole()) {
    const auto [from, to] = window.within(trace::cut_window(archive));
    writer.set_property(trace::cut_window_property, std::to_string(from) + " " + std::to_string(to));
  }
  auto sound_until = scanner.report().findings.sound_until;
  std::erase_if(sound_until, [&](const auto& entry) {
    return !written[archive.locations().find(entry.first)->index] || entry.second >= window.to;
  });
  writer.set_property(trace::earlier_damage_property, trace::earlier_damage_text(sound_until));
}

}  // namespace

CutReport cut(const trace::Archive& archive, const std::string& folder, bool force, const ReadOptions& options) {
  std::error_code absent;
  if (std::filesystem::equivalent(archive.paths().definitions(), folder + "/traces.def", absent)) {
    throw UsageError(folder + ": the cut would replace the trace that it is taken from; give another folder");
  }
  scan::Scanner scanner(archive, options);
  ArchiveWriter writer(folder, anchor_for(archive), force);
  const CutFrame frame(archive, scanner.filter(), scanner.find_span().value_or(trace::Window{0, 0}));
  Exceptions exceptions(archive.locations().size());
  base::Notes left_out;
  if (WholeOperations::is_needed(scanner)) {
    auto& operations = scanner.add<WholeOperations>();
    scanner.scan();
    exceptions = std::move(operations.exceptions);
    left_out = operations.notes;
  }
  const auto& written = scanner.add<Cutter>(frame, exceptions, writer).written;
  scanner.scan();
  scanner.keep_alive();

  CutReport report{.warnings = scanner.warnings()};
  base::append(report.warnings, left_out);
  base::append(report.warnings, selection_notes(archive, scanner.filter()));
  Ticks latest;
  for (const std::optional<CutLocation>& location : written) {
    if (!location) continue;
    report.events += location->events;
    ++report.locations;
    latest = std::max(latest, location->latest_time);
  }
  const scan::EventKinds incomplete = incomplete_kinds(scanner, written);
  for (const auto& [property, kinds] : completeness_properties()) {
    if ((kinds & incomplete).any()) writer.change_property(property, "false");
  }
  describe_cut(scanner, written, writer);
  writer.finish(definitions_for(archive, scanner.filter(), latest), [&](LocationId id) {
    const std::optional<CutLocation>& location = written[archive.locations().find(id)->index];
    return location ? std::optional(location->events) : std::nullopt;
  });
  return report;
}

}  // namespace otfmill::jobs
