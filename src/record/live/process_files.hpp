#pragma once

#include <cstdint>
#include <map>
#include <shared_mutex>
#include <string>

#include "format/buffer.hpp"
#include "record/journal.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {

/// One thread's tail file, mapped into memory.
struct Tail {
  std::uint32_t thread = 0;
  TailHeader* header = nullptr;

  [[nodiscard]] unsigned char* chunk() const { return reinterpret_cast<unsigned char*>(header + 1); }
  /// Puts private memory in the file's place, so that a thread that is still writing harms nothing.
  void detach() const;
};

/// This process's folder in the unfinished recording. Events may come before MPI gives the process its rank, so the
/// folder starts under a hidden name. Threads may share this object. It throws `FileError`.
class ProcessFiles {
 public:
  explicit ProcessFiles(const std::string& directory);

  void append(const JournalEntry& entry);
  void move_to(const std::string& folder);

  Tail add_thread();
  void write_chunk(const Tail& tail, std::uint64_t offset);
  void remove_thread(const Tail& tail);

  /// Afterwards the files are left alone, and other hosts can read them.
  void close(bool cut_short);
  void discard();

 private:
  void append_line(const std::string& line);
  void publish(const Tail& tail) const;

  /// Threads write their chunks side by side. All else is exclusive.
  std::shared_mutex mutex_;
  ProcessPaths paths_;
  int journal_ = -1;
  std::uint64_t journal_bytes_ = 0;
  std::uint32_t threads_ = 0;
  std::map<std::uint32_t, Tail> live_tails_;
};

}  // namespace otfmill::record
