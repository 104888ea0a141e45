#include "record/mpi/job.hpp"

#include <link.h>
#include <unistd.h>

#include <cstdlib>

#include "record/clock_correction.hpp"
#include "record/finish.hpp"
#include "record/live/system.hpp"
#include "record/mpi/call.hpp"
#include "record/mpi/clock_sync.hpp"
#include "record/mpi/communicators.hpp"
#include "record/output_folder.hpp"

namespace otfmill::record::job {
namespace {

/// A gap between failed polls that is longer than this is taken for the program's own work, and ends their run.
constexpr double poll_gap_seconds = 20e-6;

/// A rank whose own recording has failed still takes part in every step.
struct Job {
  MPI_Comm comm;
  int rank;
  ClockSync clocks;
};
constinit Job* running_job = nullptr;

void measure_offset() {
  if (const std::optional<MeasuredOffset> measured = running_job->clocks.measure())
    Recording::instance()->append({JournalEntry::Kind::offset, {measured->ticks, measured->offset}});
}

bool prepare_folder(const Recording& recording) {
  try {
    begin_unfinished(recording.paths(), recording.options().force);
    return true;
  } catch (const std::exception& failure) {
    warn(std::string(failure.what()) + "; nothing is recorded");
    return false;
  }
}

void make_archive(const Recording& recording) {
  try {
    finish_recording(recording.paths(), MissingRanks::refuse);
  } catch (const std::exception& failure) {
    if (recording.claim_warning())
      warn(std::string(failure.what()) + "; finish the trace with `otfmill recover " + recording.paths().directory +
           "`");
  }
}

}  // namespace

void refuse_other_mpi() {
  const auto check = [](dl_phdr_info* loaded, std::size_t, void*) {
    for (const MpiLibrary& other : mpi_libraries) {
      if (other.name == this_mpi.name || !other.is_named_in(loaded->dlpi_name)) continue;
      warn("the program uses " + std::string(other.name) + ", but the recorder for " + std::string(this_mpi.name) +
           " was loaded; use --mpi-library " + std::string(other.name));
      ::_exit(EXIT_FAILURE);
    }
    return 0;
  };
  ::dl_iterate_phdr(check, nullptr);
}

void begin() {
  Recording* const recording = Recording::instance();
  if (recording == nullptr || running_job != nullptr) return;
  // An MPI job that this one starts must not write into its trace.
  ::unsetenv(setting::output.variable);  // NOLINT(concurrency-mt-unsafe): MPI_Init changes the environment too.
  MPI_Comm spawner = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&spawner);
  if (spawner != MPI_COMM_NULL) return recording->discard();

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int ranks = 0;
  PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
  PMPI_Comm_rank(comm, &rank);
  PMPI_Comm_size(comm, &ranks);
  // Since this needs every rank, each one's `otfmill record` has by now seen the folder as it was.
  ClockSync clocks(comm, recording->host());
  recording->append_clock_reading();
  int first_failed = recording->stopped() ? rank : ranks;
  PMPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm);  // NOLINT(performance-no-int-to-ptr)
  if (rank == first_failed) recording->report_early_failure();
  int prepared = rank == 0 && first_failed == ranks && prepare_folder(*recording) ? 1 : 0;
  PMPI_Bcast(&prepared, 1, MPI_INT, 0, comm);
  if (prepared == 0) {
    PMPI_Comm_free(&comm);
    return recording->discard();
  }

  recording->join(rank, ranks, clocks.leader());
  running_job = new Job{comm, rank, std::move(clocks)};
  if (!recording->stopped()) communicators::begin();
  if (recording->options().fold_polls)
    fold_polls_within(
        static_cast<std::uint64_t>(poll_gap_seconds * ticks_per_second(recording->start(), Clock::reading())));
  measure_offset();
}

void synchronise() {
  if (running_job == nullptr) return;
  patient_barrier(running_job->comm);
  measure_offset();
}

void finish() {
  if (running_job == nullptr) return;
  const std::unique_ptr<Job> ending(std::exchange(running_job, nullptr));
  Recording& recording = *Recording::instance();
  if (this_thread.recorder != nullptr) this_thread.recorder->leave_to(0);
  communicators::end();
  recording.close();
  patient_barrier(ending->comm);
  if (ending->rank == 0) make_archive(recording);
  // A launcher ends all ranks once one has exited with a failure, so none may go before the archive is whole.
  patient_barrier(ending->comm);
  PMPI_Comm_free(&ending->comm);
}

}  // namespace otfmill::record::job
