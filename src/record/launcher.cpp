#include "record/launcher.hpp"

#include <chrono>
#include <string>
#include <thread>

#include "record/options.hpp"

namespace otfmill::record {

bool is_first_launched_rank() {
  // Inside an allocation, mpirun starts its own daemons through srun; so Slurm's variable comes last.
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID"}) {
    if (const std::string rank = environment_value(variable); !rank.empty()) return rank == "0";
  }
  return true;
}

void let_first_rank_fail_first() {
  if (!is_first_launched_rank()) std::this_thread::sleep_for(std::chrono::seconds(5));
}

}  // namespace otfmill::record
