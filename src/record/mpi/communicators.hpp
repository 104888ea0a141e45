#pragma once

// The communicators of this process. Noting one takes no communication: the finish works out which are the same.

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "otfmill/ids.hpp"
#include "record/mpi/mpi_header.hpp"

namespace otfmill::record {

struct Communicator {
  /// Undefined for one that cannot be described, as when a member is not in MPI_COMM_WORLD.
  CommId id;
  int rank = 0;
  int size = 0;
  int peers = 0;  ///< The size of the remote group if there is one, or else `size`.
  bool inter = false;
  bool seen_made = false;  ///< It has CommCreate and CommDestroy events.
};

/// The ranks that a neighbourhood collective receives from and sends to, in the order of its blocks. Some may be
/// MPI_PROC_NULL.
struct Neighbourhood {
  std::vector<int> sources;
  std::vector<int> destinations;
  GroupId source_group;
};

namespace communicators {

/// Before the first and after the second, every communicator is undefined.
void begin();
void end();

/// It takes a lock only when a thread first meets the handle.
Communicator find(MPI_Comm comm);

/// `parent` may be MPI_COMM_NULL. The tag or the label tells apart those that threads make at once from one parent.
void add(MPI_Comm comm, MPI_Comm parent, int tag = -1, const std::string& label = "");
/// Asks nothing of the new handle, which may not be usable yet.
void add_duplicate(MPI_Comm comm, MPI_Comm parent);
void remove(MPI_Comm comm);
void set_name(MPI_Comm comm, const char* name);

/// MPI matches these operations in the order of their `_init` calls, whereas a reader goes by the order in which they
/// start. So each gets a communicator of its own in the trace.
CommId next_persistent_collective(MPI_Comm comm);
CommId next_partitioned_message(MPI_Comm comm, bool sending, int peer, int tag);

/// Null if the communicator is undefined.
std::shared_ptr<const Neighbourhood> neighbourhood(MPI_Comm comm);
/// Undefined if a member is from another job.
GroupId peers(MPI_Group group);

}  // namespace communicators

/// A handle as a number, whether this MPI has pointers or integers.
template <class Handle>
std::uint64_t bits_of(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return static_cast<std::uint32_t>(handle);
  }
}

/// A slot for a handle in a table of 2^`bits`.
constexpr std::size_t slot_of(std::uint64_t handle, int bits) { return handle * 0x9e3779b97f4a7c15U >> (64 - bits); }

}  // namespace otfmill::record
