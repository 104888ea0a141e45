#include "cli/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include "format/file.hpp"
#include "otfmill/error.hpp"

namespace otfmill::cli {
namespace {

std::optional<unsigned> number_in(const char* variable) {
  const char* const text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing changes the environment.
  unsigned number = 0;
  if (text == nullptr || std::from_chars(text, text + std::strlen(text), number).ec != std::errc()) return std::nullopt;
  return number;
}

/// Whether this was typed into a shell of `srun --pty` or `salloc`, whose step may have further tasks.
bool is_in_slurm_shell() {
  return number_in("SLURM_PTY_PORT") && number_in("SLURM_TASK_PID") != static_cast<unsigned>(::getpid());
}

}  // namespace

unsigned launched_ranks() {
  // Inside an allocation, mpirun starts its own daemons through srun; so Slurm's variables come last.
  if (const auto ranks = number_in("OMPI_COMM_WORLD_SIZE")) return *ranks;
  const bool by_hydra = number_in("MPI_LOCALNRANKS").has_value();
  if (!by_hydra && is_in_slurm_shell()) return 1;
  // Not SLURM_NTASKS, which a batch script has too.
  return number_in("PMI_SIZE").value_or(number_in("SLURM_STEP_NUM_TASKS").value_or(1));
}

bool ranks_share_a_job() { return launched_ranks() > 1 && number_in("OTFMILL_INDEPENDENT_RANKS") != 1U; }

void refuse_several_ranks(const std::string& advice) {
  if (!ranks_share_a_job()) return;
  throw UsageError(
      fmt::format("started as {} ranks, which would each do the whole job; {} (if each has a job of its own, set "
                  "OTFMILL_INDEPENDENT_RANKS=1)",
                  launched_ranks(), advice));
}

void become_sibling(const std::string& name, char** argv) {
  std::string path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  argv[0] = path.data();
  ::execv(path.c_str(), argv);
  if (errno == ENOENT) throw FileError(path + ": the program is missing; it is built only where MPI is installed");
  format::throw_file_error(path, "start", errno);
}

}  // namespace otfmill::cli
