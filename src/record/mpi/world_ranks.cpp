#include "record/mpi/world_ranks.hpp"

#include <numeric>

#include "record/rank_translation.hpp"

namespace otfmill::record {
namespace {

int size_of(MPI_Group group) {
  int size = 0;
  PMPI_Group_size(group, &size);
  return size;
}

std::vector<int> translate(MPI_Group from, int first, int count, MPI_Group to) {
  std::vector<int> members(count);
  std::vector<int> ranks(count);
  std::iota(members.begin(), members.end(), first);
  if (count > 0) PMPI_Group_translate_ranks(from, count, members.data(), to, ranks.data());
  return ranks;
}

}  // namespace

std::vector<int> world_ranks_of(MPI_Group group) {
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
#ifdef OPEN_MPI
  const auto search_world = [&](int member) { return translate(group, member, 1, world).front(); };
  const auto count_right = [&](int first, const std::vector<int>& guesses) {
    const int count = static_cast<int>(guesses.size());
    MPI_Group guessed = MPI_GROUP_NULL;
    PMPI_Group_incl(world, count, guesses.data(), &guessed);
    const std::vector<int> places = translate(group, first, count, guessed);
    PMPI_Group_free(&guessed);
    int right = 0;
    while (right < count && places[right] == right) ++right;
    return right;
  };
  std::vector<int> ranks = translate_by_runs(size_of(group), size_of(world), search_world, count_right);
#else
  // MPICH merges sorted lists.
  std::vector<int> ranks = translate(group, 0, size_of(group), world);
#endif
  PMPI_Group_free(&world);
  return ranks;
}

}  // namespace otfmill::record
