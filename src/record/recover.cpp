#include "record/recover.hpp"

#include <algorithm>
#include <future>
#include <numeric>

#include "otfmill/error.hpp"
#include "record/archive_assembly.hpp"
#include "record/file_system.hpp"
#include "record/liveness.hpp"
#include "record/output_folder.hpp"

namespace otfmill::record {
namespace {

/// The work is mostly waiting for the file system, so this does not depend on the number of CPUs.
constexpr std::int64_t ranks_at_once = 16;

/// Runs `work(rank)` for each rank from `first` up to `end`, all at once.
void for_ranks_at_once(std::int64_t first, std::int64_t end, const auto& work) {
  std::vector<std::future<void>> running;
  for (std::int64_t rank = first; rank < end; ++rank) running.push_back(std::async(work, rank));
  for (std::future<void>& one : running) one.get();
}

Journal read_journal(const RecordingPaths& paths, std::int64_t rank) {
  const std::string path = ProcessPaths{paths.process(rank)}.journal();
  return parse_journal(read_text(path), path);
}

Journal stand_in_for(const Journal& unusable) {
  Journal journal;
  journal.damage = unusable.damage;
  journal.host = "unknown";
  return journal;
}

Journal first_usable_journal(const RecordingPaths& paths, const std::vector<std::int64_t>& ranks) {
  for (const std::int64_t rank : ranks) {
    if (Journal journal = read_journal(paths, rank); journal.usable()) return journal;
  }
  throw DamageError(paths.unfinished() + ": the run died before any rank had recorded");
}

class Recovery {
 public:
  explicit Recovery(const RecordingPaths& paths)
      : paths_(paths),
        present_(ranks_with_folders(paths)),
        first_(first_usable_journal(paths, present_)),
        assembly_(paths, first_) {
    result_.ranks = first_.ranks;
    if (present_.back() >= first_.ranks) refuse_other_run(present_.back());
  }

  RecoveredRecording run() {
    make_folders(paths_.archive().stem);
    in_batches([&](std::int64_t first, std::int64_t end) { add_ranks(first, end); });
    warn_of(missing_, "left no events");
    warn_of(unsaved_, "had no shared mapping, and may lack the events of their last second");
    warn_of(unaligned_, "lost their host's clock offset, so their times cannot be compared with other hosts'");
    if (!damaged_.empty())
      result_.warnings.push_back("the damaged files are kept in " + paths_.damaged(damaged_.front()) +
                                 (damaged_.size() > 1 ? " and beside it" : ""));
    for (const std::string& warning : assembly_.symbols().warnings()) result_.warnings.push_back(warning);
    assembly_.write(description());

    for (const std::int64_t rank : damaged_) move_file(paths_.process(rank), paths_.damaged(rank));
    in_batches([&](std::int64_t first, std::int64_t end) {
      for_ranks_at_once(first, end, [&](std::int64_t rank) { remove_tree(paths_.process(rank)); });
    });
    remove_tree(paths_.unfinished());
    remove_stale_starts(paths_);
    return std::move(result_);
  }

 private:
  struct Process {
    Journal journal;
    ProcessEvents events;
    LocalDefinitions definitions;
  };

  [[noreturn]] void refuse_other_run(std::int64_t rank) const {
    throw DamageError(ProcessPaths{paths_.process(rank)}.journal() + ": it belongs to another run");
  }

  void in_batches(const auto& work) const {
    for (std::int64_t first = 0; first < first_.ranks; first += ranks_at_once)
      work(first, std::min(first + ranks_at_once, first_.ranks));
  }

  void add_ranks(std::int64_t first, std::int64_t end) {
    std::vector<Process> batch(end - first);
    for_ranks_at_once(first, end, [&](std::int64_t rank) {
      Process& process = batch[rank - first];
      Journal& journal = process.journal = read_journal(paths_, rank);
      if (journal.usable() && (journal.rank != rank || journal.ranks != first_.ranks)) refuse_other_run(rank);
      if (!journal.usable()) journal = stand_in_for(journal);
      process.events = write_event_files(paths_, rank, journal);
    });
    for (std::int64_t rank = first; rank < end; ++rank) add_rank(rank, batch[rank - first]);
    for_ranks_at_once(first, end, [&](std::int64_t rank) {
      const Process& process = batch[rank - first];
      write_local_definitions(paths_, rank, process.events.totals.events.size(), process.definitions);
    });
  }

  void add_rank(std::int64_t rank, Process& process) {
    const auto& [journal, events, definitions] = process;
    process.definitions = assembly_.add_process(rank, journal, events.totals);
    result_.events = std::accumulate(events.totals.events.begin(), events.totals.events.end(), result_.events);
    all_ended_ = all_ended_ && journal.ended;
    if (!std::binary_search(present_.begin(), present_.end(), rank)) return missing_.push_back(rank);

    if (!events.losses.empty()) damaged_.push_back(rank);
    result_.warnings.insert(result_.warnings.end(), events.losses.begin(), events.losses.end());
    if (events.may_lack_last_second) unsaved_.push_back(rank);
    if (!assembly_.knows_clock_of(journal)) unaligned_.push_back(rank);
    for (const ThreadPosition& position : events.positions)
      result_.positions.push_back({rank, position.thread, position.context.event, stack_at(position, journal)});
  }

  std::vector<CodePlace> stack_at(const ThreadPosition& position, const Journal& journal) {
    if (!position.context.id.defined()) return {{journal.regions[position.open_call.value].name}};
    std::vector<CodePlace> stack;
    for (std::int64_t context = position.context.id.value; context >= 0; context = journal.contexts[context].parent)
      stack.push_back(assembly_.symbols().place_of(journal.contexts[context], journal));
    return stack;
  }

  void warn_of(const std::vector<std::int64_t>& ranks, const std::string& what) {
    if (ranks.empty()) return;
    result_.warnings.push_back(std::to_string(ranks.size()) + " of the ranks " + what + ", the first being rank " +
                               std::to_string(ranks.front()));
  }

  [[nodiscard]] std::string description() const {
    const std::size_t incomplete = missing_.size() + damaged_.size();
    if (all_ended_ && incomplete == 0) return "";
    return "Recovered from a run that did not finish" +
           (incomplete == 0 ? ""
                            : "; the files of " + std::to_string(incomplete) + " of its ranks were lost or damaged");
  }

  const RecordingPaths& paths_;
  std::vector<std::int64_t> present_;
  Journal first_;
  ArchiveAssembly assembly_;
  RecoveredRecording result_;
  bool all_ended_ = true;
  std::vector<std::int64_t> missing_;
  std::vector<std::int64_t> damaged_;
  std::vector<std::int64_t> unsaved_;
  std::vector<std::int64_t> unaligned_;
};

}  // namespace

RecoveredRecording recover(const RecordingPaths& paths) {
  if (exists(paths.archive().anchor()))
    throw FileError(paths.archive().anchor() + ": this recording is finished already");
  if (!exists(paths.unfinished())) {
    remove_stale_starts(paths);
    throw FileError(paths.directory + ": there is no unfinished recording here");
  }
  refuse_if_running(paths, ranks_with_folders(paths));
  return Recovery(paths).run();
}

}  // namespace otfmill::record
