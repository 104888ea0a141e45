#include "record/mpi/topology.hpp"

#include <algorithm>

namespace otfmill::record {
namespace {

std::vector<int> cartesian_neighbours(MPI_Comm comm) {
  int dimensions = 0;
  PMPI_Cartdim_get(comm, &dimensions);
  std::vector<int> ranks(2 * dimensions);
  for (int dimension = 0; dimension < dimensions; ++dimension)
    PMPI_Cart_shift(comm, dimension, 1, &ranks[2 * dimension], &ranks[2 * dimension + 1]);
  return ranks;
}

std::vector<int> graph_neighbours(MPI_Comm comm) {
  int rank = 0;
  int count = 0;
  PMPI_Comm_rank(comm, &rank);
  PMPI_Graph_neighbors_count(comm, rank, &count);
  std::vector<int> ranks(count);
  if (count > 0) PMPI_Graph_neighbors(comm, rank, count, ranks.data());
  return ranks;
}

Neighbourhood distributed_graph_neighbours(MPI_Comm comm) {
  int in = 0;
  int out = 0;
  int weighted = 0;
  PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
  // One more, since MPI refuses a null array.
  Neighbourhood found{std::vector<int>(in + 1), std::vector<int>(out + 1)};
  std::vector<int> weights(in + out + 1);
  PMPI_Dist_graph_neighbors(comm, in, found.sources.data(), weights.data(), out, found.destinations.data(),
                            &weights[in]);
  found.sources.pop_back();
  found.destinations.pop_back();
  return found;
}

}  // namespace

Neighbourhood neighbours_in(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_UNDEFINED) return {};
  if (topology == MPI_DIST_GRAPH) return distributed_graph_neighbours(comm);
  const std::vector<int> ranks = topology == MPI_CART ? cartesian_neighbours(comm) : graph_neighbours(comm);
  return {ranks, ranks};
}

MPI_Group group_of(MPI_Comm comm, std::vector<int> ranks) {
  std::erase(ranks, MPI_PROC_NULL);
  if (ranks.empty()) return MPI_GROUP_EMPTY;
  std::sort(ranks.begin(), ranks.end());
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group some = MPI_GROUP_NULL;
  PMPI_Comm_group(comm, &all);
  PMPI_Group_incl(all, static_cast<int>(ranks.size()), ranks.data(), &some);
  PMPI_Group_free(&all);
  return some;
}

}  // namespace otfmill::record
