#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>

#include "format/file.hpp"
#include "record/journal.hpp"
#include "record/live/tail.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {

/// This process's folder in the unfinished recording. Events may come before MPI gives the process its rank, and with
/// it the folder. Until then the journal and the tails are in memory, and full chunks in files without a name.
/// Thread-safe. Throws `FileError`.
class ProcessFiles {
 public:
  explicit ProcessFiles(std::string directory) : directory_(std::move(directory)) {}

  void append(const JournalEntry& entry);
  /// Makes the folder, and saves all that there is so far.
  void open(const std::string& folder);

  Tail add_thread();
  void write_chunk(const Tail& tail, std::uint64_t offset);
  /// Has the tail's file take the place of its memory if that can be done, or else saves it. Only whoever writes the
  /// thread's events may call this.
  void map_tail(const Tail& tail);
  void remove_thread(const Tail& tail);

  [[nodiscard]] bool has_unmapped_tails();
  void save_unmapped_tails();
  void beat();

  /// Afterwards the files are left alone, and other hosts can read them.
  void close(bool cut_short);
  void discard();

 private:
  struct Thread {
    Tail tail;
    std::unique_ptr<format::File> full_chunks;
    std::unique_ptr<format::File> early_chunks;  ///< Reads what was written before the folder was made.
    std::uint64_t saved_end = 0;
  };

  [[nodiscard]] bool is_open() const { return journal_ >= 0; }
  void append_text(const std::string& text);
  void open_full_chunks(Thread& thread);
  void copy_early_chunks(Thread& thread);
  void map_or_save(Thread& thread);
  void save(Thread& thread);
  void release(Thread& thread);

  /// Threads write their chunks side by side. All else is exclusive.
  std::shared_mutex mutex_;
  std::string directory_;
  ProcessPaths paths_;
  bool closed_ = false;
  bool can_map_ = true;
  int journal_ = -1;
  std::string early_journal_;
  std::uint64_t journal_bytes_ = 0;
  std::uint32_t thread_count_ = 0;
  std::map<std::uint32_t, Thread> threads_;
};

}  // namespace otfmill::record
