#include "match/matcher.hpp"

#include <atomic>

#include "match/collective_needs.hpp"
#include "match/process_waits.hpp"

namespace otfmill::match {

namespace {

void widen(std::pair<std::uint64_t, std::uint64_t>& range, std::pair<std::uint64_t, std::uint64_t> other) {
  range = {std::min(range.first, other.first), std::max(range.second, other.second)};
}

}  // namespace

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
    if (!make_writers_.empty()) feed_writers();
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
  unite_uneven_series();
  operations_.parts.redistribute(crew, [&](auto key) {
    return (key.first + key.second + (key.second >> OperationSpools::kind_bits)) % crew.size;
  });
}

void Matcher::unite_uneven_series() {
  scan::Crew& crew = scanner_.crew();
  for (const auto& theirs : crew.exchange_values(std::vector(crew.size, part_counts_))) {
    for (const auto& [series, counts] : theirs) widen(part_counts_.try_emplace(series, counts).first->second, counts);
  }
  std::erase_if(part_counts_, [&](const auto& entry) {
    const auto& [series, counts] = entry;
    return counts.first == counts.second || scanner_.archive().communicators().participants({series.first}) <= 1;
  });
  auto& spools = operations_.parts.by_key;
  for (auto entry = spools.begin(); entry != spools.end();) {
    const CollectiveSeries series = OperationSpools::series_of(entry->first);
    const bool moves = series != entry->first && part_counts_.contains(series);
    if (moves) std::ranges::move(entry->second.blocks, std::back_inserter(spools.at(series).blocks));
    entry = moves ? spools.erase(entry) : std::next(entry);
  }
}

std::uint64_t Matcher::join(std::uint32_t process) {
  scan::Spool<Record> records = reader_.records.take({process, RecordReader::of_events});
  std::ranges::move(reader_.records.take({process, RecordReader::of_calls}).blocks, std::back_inserter(records.blocks));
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
  const std::uint64_t uncompleted = requests.finish();
  const std::lock_guard lock(counting_);
  for (const auto& [series, count] : requests.collectives())
    widen(part_counts_.try_emplace(series, count, count).first->second, {count, count});
  return uncompleted;
}

void Matcher::make_lanes() {
  constexpr std::uint64_t fewest_per_lane = 100'000;
  constexpr std::uint64_t most_lanes = 64;
  constexpr std::uint64_t weight_of_spool = 16;  // In ends: a guess at what it costs to open one.
  std::vector<std::pair<scan::Spools<Operation>::Key, std::uint64_t>> weights;
  std::uint64_t total = 0;
  for (const auto* spools : {&operations_.sends, &operations_.receives}) {
    for (const auto& [pair, spool] : spools->by_key)
      total += weights.emplace_back(pair, spool.size() + weight_of_spool).second;
  }
  std::ranges::inplace_merge(weights, weights.begin() + std::ssize(operations_.sends.by_key));
  std::uint64_t in_lane = 0;
  for (const auto& [pair, weight] : weights) {
    if (pairs_.empty() || pairs_.back() != pair) {
      if (in_lane >= std::max(fewest_per_lane, total / most_lanes)) {
        lane_starts_.push_back(pairs_.size());
        in_lane = 0;
      }
      pairs_.push_back(pair);
    }
    in_lane += weight;
  }
  if (!pairs_.empty()) lane_starts_.push_back(pairs_.size());
}

void Matcher::feed_writers() {
  std::vector<std::vector<std::unique_ptr<MatchWriter>>> writers(scanner_.threads());
  for (unsigned thread = 0; thread < writers.size(); ++thread) {
    for (const MakeWriter& make : make_writers_) writers[thread].push_back(make(thread));
  }
  // Blocks that mix two lanes would overlap all others.
  const auto flushed = [&](unsigned thread) {
    for (const auto& writer : writers[thread]) writer->flush();
    return std::span(writers[thread]);
  };
  Oddities found = each_message([&](unsigned thread) {
    return [own = flushed(thread)](const Operation* send, const Operation* receive) {
      if (send == nullptr || receive == nullptr) return;
      for (const auto& writer : own) writer->add_message(*send, *receive);
    };
  });
  found += each_collective([&](unsigned thread) {
    return [own = flushed(thread)](std::span<const Operation> parts) {
      for (const auto& writer : own) writer->add_collective(parts);
    };
  });
  for (unsigned thread = 0; thread < writers.size(); ++thread) flushed(thread);
  notes = found.notes(scanner_.crew());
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
  const trace::Archive& archive = scanner_.archive();
  std::vector<scan::Spools<Operation>::Key> keys;
  keys.reserve(operations_.parts.by_key.size());
  for (const auto& [key, spool] : operations_.parts.by_key) keys.push_back(key);
  std::mutex mutex;
  Oddities all;
  scanner_.in_parallel(keys.size(), operations_.parts.bytes(), [&](std::size_t index, unsigned thread) {
    Oddities found;
    const auto count_and_visit = [&, visit = make_visitor(thread)](std::span<const Operation> parts) {
      const bool lacks_ranks = parts.size() < archive.communicators().participants({parts[0].communicator});
      found.add_if(lacks_ranks && (parts[0].flags & Operation::management) == 0, Oddity::partial_collective);
      found.add_if(ends_too_early(archive, parts), Oddity::early_collective);
      for (const Operation& part : parts)
        found.add_if(!is_plausible_length(std::max(part.bytes, part.bytes_received)), Oddity::garbage_collective);
      visit(parts);
    };
    const scan::Spool<Operation>& parts = operations_.parts.by_key.at(keys[index]);
    if (part_counts_.contains(keys[index]))
      match_uneven(archive.locations(), parts, count_and_visit);
    else
      match_by_order(parts, count_and_visit);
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
