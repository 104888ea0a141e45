// Counts a trace's events on many machines: mpirun -n 4 distributed_count TRACE

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <otfmill/trace.hpp>
#include <vector>

namespace {

enum Tally : std::uint8_t { events, enters, samples, tallies };
using Counts = std::array<std::uint64_t, tallies>;

/// Every rank works out the same deal: the longest location first, each to the rank that has least so far.
std::vector<otfmill::LocationId> own_locations(const otfmill::Trace& trace, int rank, int ranks) {
  auto locations = trace.definitions<otfmill::definition::Location>();
  std::sort(locations.begin(), locations.end(),
            [](const auto& a, const auto& b) { return a.number_of_events > b.number_of_events; });
  std::vector<std::uint64_t> loads(ranks);
  std::vector<otfmill::LocationId> own;
  for (const auto& location : locations) {
    const auto lightest = std::min_element(loads.begin(), loads.end());
    *lightest += 1 + location.number_of_events;
    if (lightest - loads.begin() == rank) own.push_back(location.location);
  }
  return own;
}

Counts count_share(const otfmill::Trace& trace, int rank, int ranks) {
  Counts counts{};
  for (const otfmill::LocationId location : own_locations(trace, rank, ranks)) {
    for (const otfmill::Event& event : trace.events(location)) {
      ++counts[events];
      if (event.kind() == otfmill::EventKind::enter) ++counts[enters];
      if (event.kind() == otfmill::EventKind::metric) ++counts[samples];
    }
  }
  return counts;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: mpirun -n N distributed_count TRACE\n", stderr);
    return 2;
  }
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  Counts own{};
  try {
    own = count_share(otfmill::Trace(argv[1]), rank, ranks);
  } catch (const otfmill::Error& error) {
    std::fprintf(stderr, "rank %d: %s\n", rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

  Counts total{};
  MPI_Reduce(own.data(), total.data(), tallies, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    std::printf("%" PRIu64 " events, %" PRIu64 " enters, %" PRIu64 " metric samples\n", total[events], total[enters],
                total[samples]);
  }
  MPI_Finalize();
}
