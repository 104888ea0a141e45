#include "record/mpi/job.hpp"

#include <cstdlib>
#include <memory>
#include <optional>

#include "record/clock_correction.hpp"
#include "record/live/system.hpp"
#include "record/liveness.hpp"
#include "record/mpi/call.hpp"
#include "record/mpi/clock_sync.hpp"
#include "record/mpi/communicators.hpp"
#include "record/mpi/finish.hpp"
#include "record/output_folder.hpp"

namespace otfmill::record::job {
namespace {

/// A gap between failed polls that is longer than this is taken for the program's own work, and ends their run.
constexpr double poll_gap_seconds = 20e-6;

/// A rank whose own recording has failed still takes part in every step.
struct Job {
  explicit Job(const Recording& recording)
      : team(recording.options().start_timeout_seconds, recording.paths().directory), clocks(team, recording.host()) {}

  Team team;
  ClockSync clocks;
  std::optional<Call> finalize_call;
};
constinit Job* running_job = nullptr;

void measure_offset(const Job& job) {
  if (const std::optional<MeasuredOffset> measured = job.clocks.measure())
    Recording::instance()->append({JournalEntry::Kind::offset, {measured->ticks, measured->offset}});
}

void give_up(const std::string& reason) { warn(reason + "; nothing is recorded"); }

bool on_first_rank(const Team& team, void (&step)(const RecordingPaths&), const RecordingPaths& paths) {
  return team.all_succeed([&] { team.rank() == 0 ? step(paths) : void(); }, give_up);
}

/// Each rank looks at the rank of its own number in the old trace, and rank 0 also at those beyond.
bool remove_old_trace(const Team& team, const RecordingPaths& paths) {
  const auto check = [&] {
    std::vector<std::int64_t> ranks = team.rank() == 0 ? ranks_with_folders(paths) : std::vector<std::int64_t>();
    std::erase_if(ranks, [&](std::int64_t rank) { return rank < team.size(); });
    ranks.push_back(team.rank());
    refuse_if_running(paths, ranks);
  };
  return team.all_succeed(check, give_up) && on_first_rank(team, remove_anchor, paths) &&
         team.all_succeed([&] { remove_files_of_rank(paths, team.rank()); }, give_up) &&
         on_first_rank(team, remove_rest_of_trace, paths);
}

bool join(const Job& job, Recording& recording) {
  const Team& team = job.team;
  const RecordingPaths& paths = recording.paths();
  // Only rank 0's setting counts, or the ranks would take different steps.
  int force = recording.options().force ? 1 : 0;
  PMPI_Bcast(&force, 1, MPI_INT, 0, team.comm());
  if ((force != 0 && !remove_old_trace(team, paths)) || !on_first_rank(team, begin_unfinished, paths)) return false;
  if (team.all_succeed([&] { recording.join(team.rank(), team.size(), job.clocks.leader()); }, give_up)) return true;
  recording.discard();
  team.barrier();
  on_first_rank(team, remove_rest_of_trace, paths);
  return false;
}

void finish(Job& job, Recording& recording) {
  sampler::stop();
  job.team.barrier();
  measure_offset(job);
  EventsLock lock;
  lock.lock();
  job.finalize_call.reset();
  this_thread.in_mpi = true;
  if (this_thread.recorder != nullptr) this_thread.recorder->leave_to(0);
  communicators::end();
  recording.close();
  finish_together(job.team, recording.paths(), [&](const std::string& reason) {
    if (recording.claim_warning())
      warn(reason + "; finish the trace with `otfmill recover " + recording.paths().directory + "`");
  });
}

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. So this runs after the program's own
/// callbacks, which may still communicate, and while MPI works.
int on_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
  const std::unique_ptr<Job> ending(std::exchange(running_job, nullptr));
  this_thread.in_mpi = true;
  finish(*ending, *Recording::instance());
  return MPI_SUCCESS;
}

void await_finalize() {
  const auto never_copy = [](MPI_Comm, int, void*, void*, void*, int* copy) {
    *copy = 0;
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(never_copy, on_finalize, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

}  // namespace

void begin() {
  Recording* const recording = Recording::instance();
  if (recording == nullptr || running_job != nullptr) return;
  // An MPI job that this one starts must not write into its trace.
  ::unsetenv(setting::output.variable);  // NOLINT(concurrency-mt-unsafe): MPI_Init changes the environment too.
  MPI_Comm spawner = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&spawner);
  if (spawner != MPI_COMM_NULL) return recording->discard();

  // Since this needs every rank, each one's `otfmill record` has by now seen the folder as it was.
  auto job = std::make_unique<Job>(*recording);
  recording->append_clock_reading();
  if (!join(*job, *recording)) return recording->discard();

  if (!recording->stopped()) communicators::begin();
  if (recording->options().fold_polls)
    fold_polls_within(
        static_cast<std::uint64_t>(poll_gap_seconds * ticks_per_second(recording->start(), Clock::reading())));
  measure_offset(*job);
  running_job = job.release();
  await_finalize();
  sampler::start();
}

int finalize(const std::function<int()>& mpi) {
  if (running_job == nullptr) return mpi();
  const bool was_in_mpi = this_thread.in_mpi;
  running_job->finalize_call.emplace(Function::Finalize);
  // What the program's callbacks do is recorded, inside this call.
  this_thread.in_mpi = false;
  const int result = mpi();
  this_thread.in_mpi = was_in_mpi;
  return result;
}

}  // namespace otfmill::record::job
