#include "match/matcher.hpp"

#include <atomic>

#include "match/collective_needs.hpp"
#include "match/process_waits.hpp"

namespace otfmill::match {

Matcher::Matcher(scan::Scanner& scanner)
    : process_waits(scanner.scratch()),
      thread_times(scanner.archive().locations().size()),
      scanner_(scanner),
      roles_(scanner.shared<Roles>()),
      reader_(scanner.add<RecordReader>()),
      operations_(scanner.scratch()) {
  scanner.add<scan::AfterPass>([this] {
    find_spans();
    join_all();
    make_lanes();
  });
}

void Matcher::find_spans() {
  const trace::Locations& locations = scanner_.archive().locations();
  main_threads_.assign(locations.processes().size(), no_index);
  std::optional<trace::Window> all;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
  for (const trace::Location& location : locations) {
    const LocationFacts& own = facts()[location.index];
    if (!own.span || location.type == LocationType::accelerator_stream) continue;
    main_threads_[location.process] = std::min(main_threads_[location.process], location.index);
    trace::widen(all, *own.span);
    start = std::max(start, own.init_end);
    end = std::max(end, own.finalize_start);
  }
  span_ = all.value_or(span_);
  run_ = measured_run(span_, scanner_.filter().window, start, end);
}

std::size_t Matcher::owner_of(std::uint32_t process) const {
  std::size_t owner = 0;
  for (const trace::Location* location : scanner_.archive().locations().processes()[process].locations)
    owner = std::max(owner, scanner_.crew().reader_of(location->index));
  return owner;
}

void Matcher::join_all() {
  std::atomic<std::uint64_t> uncompleted = 0;
  scanner_.in_parallel(main_threads_.size(), reader_.records.bytes(), [&](std::size_t process, unsigned /*thread*/) {
    uncompleted += join(static_cast<std::uint32_t>(process));
  });
  oddities.add(Oddity::open_request, uncompleted);
  scan::Crew& crew = scanner_.crew();
  operations_.sends.redistribute(
      crew, [&](auto pair) { return owner_of(pair.second != no_index ? pair.second : pair.first); });
  operations_.parts.redistribute(
      crew, [&](auto series) { return (series.first + series.second + (series.second >> 9)) % crew.size; });
}

std::uint64_t Matcher::join(std::uint32_t process) {
  scan::Spool<Record> records = reader_.records.take({process, 0});
  std::ranges::move(reader_.records.take({process, 1}).blocks, std::back_inserter(records.blocks));
  const trace::Locations& locations = scanner_.archive().locations();
  const Wanted wanted = reader_.wanted();
  const trace::Window life = main_threads_[process] != no_index ? *facts()[main_threads_[process]].span : span_;
  std::map<std::uint32_t, ThreadClock> clocks;
  for (const trace::Location* location : locations.processes()[process].locations) {
    if (const auto& own = facts()[location->index].span; own && wanted.work)
      clocks.try_emplace(location->index, run_, *own);
  }
  RequestJoiner requests(scanner_, roles_, process, operations_);
  scan::Spools<Candidate>::Writer waits(process_waits);
  ThreadWaits threads(roles_, life, waits);
  DeviceWaits devices(locations, roles_, life, waits);
  std::move(records).each([&](const Record& record) {
    const Role role = roles_[record.region];
    const std::int64_t work = wanted.work ? clocks.at(record.location).add(record, role) : 0;
    const std::int64_t time = record.time();
    requests.add(record, is_mpi(role) ? Call{record.call_start, record.call_end, work, record.location, record.region}
                                      : Call{time, time, work, record.location});
    if (!wanted.threads || is_mpi(role)) return;
    threads.add(record);
    devices.add(record);
  });
  threads.finish();
  waits.flush();
  for (const auto& [location, clock] : clocks) thread_times[location] = clock.times;
  return requests.finish();
}

void Matcher::make_lanes() {
  constexpr std::uint64_t fewest_per_lane = 100'000;
  constexpr std::uint64_t most_lanes = 64;
  std::map<scan::Spools<Operation>::Key, std::uint64_t> ends_by_pair;
  std::uint64_t total = 0;
  for (const auto* spools : {&operations_.sends, &operations_.receives}) {
    for (const auto& [pair, spool] : spools->by_key) {
      ends_by_pair[pair] += spool.size();
      total += spool.size();
    }
  }
  std::uint64_t in_lane = 0;
  for (const auto& [pair, ends] : ends_by_pair) {
    pairs_.push_back(pair);
    in_lane += ends;
    if (in_lane < std::max(fewest_per_lane, total / most_lanes) && pairs_.size() < ends_by_pair.size()) continue;
    lane_starts_.push_back(pairs_.size());
    in_lane = 0;
  }
}

void Matcher::each_message(std::size_t lane, const VisitMessage& visit, Oddities& found) const {
  for (std::size_t pair = lane_starts_[lane]; pair < lane_starts_[lane + 1]; ++pair)
    match_messages(operations_.sends.at(pairs_[pair]), operations_.receives.at(pairs_[pair]), visit, found);
}

Oddities Matcher::each_message(const std::function<VisitMessage(unsigned)>& make_visitor) const {
  std::mutex mutex;
  Oddities all = oddities;
  scanner_.in_parallel(lanes(), message_bytes(), [&](std::size_t lane, unsigned thread) {
    Oddities found;
    each_message(lane, make_visitor(thread), found);
    const std::lock_guard lock(mutex);
    all += found;
  });
  return all;
}

Oddities Matcher::each_collective(const std::function<VisitCollective(unsigned)>& make_visitor) const {
  std::vector<const scan::Spool<Operation>*> series;
  series.reserve(operations_.parts.by_key.size());
  for (const auto& [key, spool] : operations_.parts.by_key) series.push_back(&spool);
  std::mutex mutex;
  Oddities all;
  scanner_.in_parallel(series.size(), operations_.parts.bytes(), [&](std::size_t index, unsigned thread) {
    const VisitCollective visit = make_visitor(thread);
    Oddities found;
    std::vector<Operation> parts;
    const auto close = [&] {
      if (parts.empty()) return;
      const bool lacks_ranks = parts.size() < scanner_.archive().communicators().participants({parts[0].communicator});
      found.add_if(lacks_ranks && (parts[0].flags & Operation::management) == 0, Oddity::partial_collective);
      found.add_if(ends_too_early(scanner_.archive(), parts), Oddity::early_collective);
      visit(parts);
      parts.clear();
    };
    series[index]->each([&](const Operation& part) {
      if (!parts.empty() && (part.sequence != parts[0].sequence || (part.flags & Operation::alone) != 0)) close();
      found.add_if(!is_plausible_length(std::max(part.bytes, part.bytes_received)), Oddity::garbage_collective);
      parts.push_back(part);
    });
    close();
    const std::lock_guard lock(mutex);
    all += found;
  });
  return all;
}

bool keeps_operation(const trace::Filter& filter, const Operation& operation, std::uint32_t location) {
  const bool completed = operation.completing.region != no_index;
  return filter.locations[location] != 0 && (filter.regions.keeps(operation.posting.region) ||
                                             (completed && filter.regions.keeps(operation.completing.region)));
}

}  // namespace otfmill::match
