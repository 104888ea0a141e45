#pragma once

// The records of one-sided communication. Each function but the constructor of `Freeing` follows a call that
// succeeded, and keeps track of the window even if the call is not recorded.

#include <cstdint>

#include "record/mpi/call.hpp"

namespace otfmill::record::windows {

/// OTF2's rank for all the ranks of a window.
constexpr std::uint32_t all_targets = UINT32_MAX;

void created(Call& call, MPI_Win win, MPI_Comm comm, bool allocated);
void named(MPI_Win win, const char* name);

/// Make this before MPI frees the window.
class Freeing {
 public:
  explicit Freeing(const MPI_Win* win);
  void done(Call& call) const;

 private:
  RmaWinId id_;
  bool allocated_ = false;
};

struct Operation {
  enum class Kind : std::uint8_t { put, get, atomic };
  Kind kind{};
  int target = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  RmaAtomicType atomic{};
};

/// Needs a call that is recorded. Without a request, the next synchronisation with its target completes it.
void issued(Call& call, MPI_Win win, const Operation& operation, const MPI_Request* request = nullptr);

void fenced(Call& call, MPI_Win win);
void locked(Call& call, MPI_Win win, std::uint32_t target, LockType type);
void unlocked(Call& call, MPI_Win win, std::uint32_t target);
void flushed(Call& call, MPI_Win win, std::uint32_t target);
void synchronised_memory(Call& call, MPI_Win win);

/// From MPI_Win_start to MPI_Win_complete, and from MPI_Win_post to MPI_Win_wait.
enum class Epoch : std::uint8_t { access, exposure };
void began(Call& call, MPI_Win win, Epoch epoch, MPI_Group group);
void ended(Call& call, MPI_Win win, Epoch epoch);

}  // namespace otfmill::record::windows
