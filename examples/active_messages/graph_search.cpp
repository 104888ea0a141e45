// Finds every vertex's distance from vertex 0 in a graph that is spread over the ranks. Each edge that is followed is
// an active message.
//
//   mpirun -n 4 otfmill record -o trace -- active_messages [VERTICES]
//   otfmill convert trace -o tables --tables active_messages,hops,flushes,barriers

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "otfmill/record.hpp"
#include "runtime.hpp"

namespace {

constexpr int unreached = INT32_MAX;

struct Visit {
  int vertex = 0;
  int distance = 0;
};

std::array<int, 4> neighbours_of(int vertex, int vertices) {
  const auto wrap = [&](std::int64_t other) { return static_cast<int>(other % vertices); };
  const std::int64_t from = vertex;
  return {wrap(from + 1), wrap(3 * from + 2), wrap(5 * from + 3), wrap(from * from + 7)};
}

/// Vertex v belongs to rank v % ranks. Returns the distances of this rank's vertices.
std::vector<int> search(Runtime& runtime, int vertices) {
  const otfmill::RegionScope region("search");
  const int ranks = runtime.size();
  std::vector<int> distances((vertices - runtime.rank() + ranks - 1) / ranks, unreached);

  Runtime::Handler<Visit> visit;
  visit = runtime.add_handler<Visit>("visit", [&](const Visit& offer) {
    int& known = distances[offer.vertex / ranks];
    if (offer.distance >= known) return;
    known = offer.distance;
    for (const int neighbour : neighbours_of(offer.vertex, vertices))
      runtime.async(neighbour % ranks, visit, {neighbour, offer.distance + 1});
  });

  if (runtime.rank() == 0) runtime.async(0, visit, {0, 0});
  runtime.barrier();
  return distances;
}

void report(const Runtime& runtime, const std::vector<int>& distances) {
  std::int64_t sum = 0;
  for (const int distance : distances) sum += distance;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  std::vector<Runtime::Counts> all(runtime.size());
  constexpr int bytes = sizeof(Runtime::Counts);
  MPI_Gather(&runtime.counts(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (runtime.rank() != 0) return;

  std::printf("sum of distances: %" PRId64 "\n", sum);
  for (int rank = 0; const Runtime::Counts& counts : all) {
    std::printf("rank %d: sent %" PRIu64 ", handled %" PRIu64 ", forwarded %" PRIu64 ", flushes %" PRIu64 "\n", rank++,
                counts.sent, counts.handled, counts.forwarded, counts.flushes);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const int vertices = argc > 1 ? std::max(1, static_cast<int>(std::strtol(argv[1], nullptr, 10))) : 1000;
    Runtime runtime;
    report(runtime, search(runtime, vertices));
  }
  MPI_Finalize();
}
