#include "analysis/comm/collective_counter.hpp"

#include "match/records.hpp"
#include "scan/call_index.hpp"

namespace otfmill::analysis {

class CollectiveCounter::PieceCounter final : public scan::Worker {
 public:
  explicit PieceCounter(CollectiveCounter& counter) : counter_(counter) {}

  void in_order(const scan::Piece& piece) override {
    CollectiveCounts& counts = counter_.state_of(piece);
    counts.has_requests |=
        piece.others.has_any({EventKind::non_blocking_collective_request, EventKind::non_blocking_collective_complete});
    const scan::KindColumns& ends = piece.others.of(EventKind::mpi_collective_end);
    if (ends.size() == 0 && counts.in_open_calls.empty()) return;
    rows_.build(piece);
    std::erase_if(counts.in_open_calls,
                  [&](const auto& part) { return add_time(piece, part.second, counts.series[part.first]); });
    for (std::uint32_t row = 0; row < ends.size(); ++row) {
      const auto part =
          piece.others.as<event::MpiCollectiveEnd>({ends.events[row], row, EventKind::mpi_collective_end});
      const std::pair series(part.communicator.value, part.collective_op);
      CollectiveTotals& totals = counts.series[series];
      totals.sent.add(part.size_sent);
      totals.received.add(part.size_received);
      counts.garbage += match::is_plausible_length(std::max(part.size_sent, part.size_received)) ? 0 : 1;
      if (const std::uint64_t call = piece.call_of(ends.events[row]); !add_time(piece, call, totals))
        counts.in_open_calls.emplace_back(series, call);
    }
  }

 private:
  /// Returns false if the call is one of MPI's, and ends in a later piece.
  bool add_time(const scan::Piece& piece, std::uint64_t call, CollectiveTotals& totals) const {
    const scan::Calls& calls = piece.calls;
    const auto of_mpi = [&](std::uint32_t region) { return is_mpi(counter_.roles_[region]); };
    const std::uint32_t row = rows_.row_of(call);
    if (row == scan::CallIndex::no_row) {
      return std::ranges::none_of(calls.open, [&](const scan::OpenCall& open) {
        return open.event == call && call != 0 && of_mpi(open.region);
      });
    }
    if (of_mpi(calls.region[row])) totals.time += std::max<std::int64_t>(calls.end[row] - calls.start[row], 0);
    return true;
  }

  CollectiveCounter& counter_;
  scan::CallIndex rows_;
};

CollectiveCounter::CollectiveCounter(scan::Scanner& scanner)
    : PerLocation(scanner.archive(),
                  {.contents = {.events = {EventKind::mpi_collective_end, EventKind::non_blocking_collective_request,
                                           EventKind::non_blocking_collective_complete},
                                .calls = scan::CallDetail::rows},
                   .locations = match::all_threads(scanner),
                   .merged_everywhere = true}),
      archive_(scanner.archive()),
      roles_(scanner.shared<match::Roles>()) {}

std::unique_ptr<scan::Worker> CollectiveCounter::make_worker(unsigned /*thread*/) {
  return std::make_unique<PieceCounter>(*this);
}

std::optional<std::pair<ByOperation, match::Oddities>> CollectiveCounter::totals() const {
  if (std::ranges::any_of(states(), &CollectiveCounts::has_requests)) return std::nullopt;
  ByOperation all;
  match::Oddities oddities;
  // By series and process.
  std::map<std::pair<std::uint32_t, CollectiveOp>, std::map<std::uint32_t, std::int64_t>> parts;
  for (const trace::Location& location : archive_.locations()) {
    oddities.add(match::Oddity::garbage_collective, states()[location.index].garbage);
    for (const auto& [series, totals] : states()[location.index].series) {
      all[series.second] += totals;
      parts[series][location.process] += totals.sent.messages;
    }
  }
  for (const auto& [series, by_process] : parts) {
    const auto& [communicator, operation] = series;
    const std::size_t participants = archive_.communicators().participants({communicator});
    std::int64_t sum = 0;
    std::int64_t most = 0;
    std::int64_t fewest = by_process.size() < participants ? 0 : INT64_MAX;
    for (const auto& [process, count] : by_process) {
      sum += count;
      most = std::max(most, count);
      fewest = std::min(fewest, count);
    }
    all[operation].operations += participants <= 1 ? sum : most;
    if (participants > 1 && !match::is_management(operation))
      oddities.add(match::Oddity::partial_collective, most - fewest);
  }
  return std::pair(all, oddities);
}

}  // namespace otfmill::analysis
