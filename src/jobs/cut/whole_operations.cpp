#include "jobs/cut/whole_operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace otfmill::jobs {
namespace {

/// A process that is wholly absent upsets no order, but a thread that is absent from its process does.
std::vector<scan::Reach> with_sibling_threads(const scan::Scanner& scanner) {
  const trace::Locations& locations = scanner.archive().locations();
  std::vector<bool> is_present(locations.processes().size());
  for (const trace::Location& location : locations) {
    if (scanner.filter().locations[location.index] != 0) is_present[location.process] = true;
  }
  return scan::with_peers(scanner.archive(), scanner.filter(), [&](const trace::Location& location) {
    return is_present[location.process] && location.type == LocationType::cpu_thread;
  });
}

/// By place in the series: whether some party's operation is not in the cut.
std::vector<bool> find_broken(std::vector<std::vector<ClosedOperations>>& parties) {
  std::vector<bool> broken;
  for (std::vector<ClosedOperations>& party : parties) {
    std::ranges::sort(party, {}, [](const ClosedOperations& one) {
      return std::tuple(one.time, one.posting.location, one.posting.position);
    });
    std::size_t place = 0;
    for (const ClosedOperations& operations : party) {
      broken.resize(std::max(broken.size(), place + operations.count));
      if (!operations.inside) std::fill_n(broken.begin() + static_cast<std::ptrdiff_t>(place), operations.count, true);
      place += operations.count;
    }
  }
  return broken;
}

}  // namespace

WholeOperations::WholeOperations(const scan::Scanner& scanner)
    : Consumer({.contents = {.events = OperationLog::kinds()}, .locations = with_sibling_threads(scanner)}),
      exceptions(scanner.archive().locations().size()),
      scanner_(scanner),
      logs_(exceptions.size()) {}

bool WholeOperations::is_needed(const scan::Scanner& scanner) {
  return !scanner.filter().window.is_whole() || scanner.archive().salvage() ||
         std::ranges::count(with_sibling_threads(scanner), scan::Reach::peer) > 0;
}

void WholeOperations::in_order(const scan::Piece& piece) {
  std::unique_ptr<OperationLog>& log = logs_[piece.location->index];
  if (!log) log = std::make_unique<OperationLog>(scanner_.archive(), scanner_.filter(), *piece.location);
  log->add(piece);
}

/// Any thread may complete a request.
void WholeOperations::join_threads(const trace::Process& process) {
  std::multimap<std::pair<OperationHandle, std::int64_t>, OpenOperation> open;
  std::vector<OpenOperation> strays;
  for (const trace::Location* location : process.locations) {
    OperationLog* const log = logs_[location->index].get();
    if (log == nullptr) continue;
    for (OpenOperation& posted : log->take_open())
      open.emplace(std::pair(posted.handle, posted.time), std::move(posted));
    std::ranges::move(std::exchange(log->strays, {}), std::back_inserter(strays));
  }
  const auto close = [&](const OpenOperation& operation) {
    logs_[operation.records.front().location]->close(operation);
  };
  std::ranges::stable_sort(strays, {}, &OpenOperation::time);
  for (const OpenOperation& completion : strays) {
    auto latest = open.upper_bound({completion.handle, completion.time});
    if (latest == open.begin() || (--latest)->second.handle != completion.handle) {
      close(completion);
      continue;
    }
    latest->second.join(completion);
    close(latest->second);
    open.erase(latest);
  }
  for (const auto& [key, operation] : open) close(operation);
}

/// Returns how many of the series are left out, though they have records in the window.
std::uint64_t WholeOperations::decide(Parties& parties, bool lacks_a_party) {
  const std::vector<bool> broken = find_broken(parties);
  std::set<std::size_t> left_out;
  for (const std::vector<ClosedOperations>& party : parties) {
    std::size_t place = 0;
    for (const ClosedOperations& operations : party) {
      const bool kept = !broken[place] && !lacks_a_party;
      const std::span records = logs_[operations.posting.location]->records;
      for (const RecordPlace& record : records.subspan(operations.first_record, operations.records)) {
        if (kept != (record.side == Side::inside)) exceptions[record.location].push_back(record.position);
      }
      if (!kept && operations.records > 0) left_out.insert(place);
      place += operations.count;
    }
  }
  return left_out.size();
}

void WholeOperations::finish() {
  using enum OperationSeries::Kind;
  for (const trace::Process& process : scanner_.archive().locations().processes()) join_threads(process);
  std::map<OperationSeries, std::map<std::uint32_t, std::vector<ClosedOperations>>> all_series;
  for (const std::unique_ptr<OperationLog>& log : logs_) {
    if (!log) continue;
    for (const RecordPlace& record : log->dropped) exceptions[record.location].push_back(record.position);
    for (const auto& [party, list] : std::exchange(log->closed, {})) {
      std::vector<ClosedOperations>& all = all_series[party.first][party.second];
      all.insert(all.end(), list.begin(), list.end());
    }
  }
  std::map<OperationSeries::Kind, std::uint64_t> left_out;
  for (auto& [series, by_party] : all_series) {
    Parties parties;
    for (auto& [party, list] : by_party) parties.push_back(std::move(list));
    // OTF2 demands a ProgramEnd for each ProgramBegin, and damage may have taken one of them.
    left_out[series.kind] += decide(parties, series.kind == program && parties.size() < 2);
  }
  logs_.clear();
  for (std::vector<std::uint64_t>& positions : exceptions) std::ranges::sort(positions);

  const std::uint64_t all_collectives = left_out[collectives] + left_out[window_collectives];
  if (left_out[messages] + all_collectives == 0) return;
  notes.push_back(
      {base::Note::Kind::distortion,
       fmt::format("left out, for lying partly outside the selection: {} and {}. Their calls stay, but "
                   "the cut does not show whom those waited for",
                   base::counted(left_out[messages], "message"), base::counted(all_collectives, "collective"))});
}

}  // namespace otfmill::jobs
