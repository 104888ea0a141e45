#pragma once

// I/O operations, each joined with its completion.

#include <functional>

#include "match/open_operations.hpp"

namespace otfmill::match {

/// What the definitions tell of each handle.
class IoHandles {
 public:
  struct Handle {
    std::uint32_t file = 0;   ///< A code of `files`.
    std::uint32_t layer = 0;  ///< A code of `layers`.
    bool has_parent = false;  ///< A higher layer has opened it.
  };

  /// Adds the names to the dictionaries, in an order that is the same in every process.
  IoHandles(const trace::Definitions& definitions, base::Dictionary& files, base::Dictionary& layers);

  /// One that is not defined has the file and the layer "(unknown)".
  const Handle& operator[](IoHandleId id) const {
    return handles_[std::min<std::size_t>(by_id_[id.value], handles_.size() - 1)];
  }

 private:
  std::vector<Handle> handles_;
  base::IdIndex<> by_id_;
};

struct IoOperation : JoinedOperation {
  IoHandleId handle{};
  std::uint32_t file = 0;
  std::uint32_t layer = 0;
  std::uint64_t bytes_requested = 0;
  IoOperationMode mode{};
  bool blocks = false;
  bool serves_higher_layer = false;
  /// It began while another of its thread and layer was under way.
  bool overlaps = false;
};

/// Takes the pieces of one location in their order.
class IoJoiner {
 public:
  using Visit = std::function<void(const IoOperation&)>;

  static scan::EventKinds kinds();

  /// Visits the operations that end in the piece, and those that are now known never to end. Returns how many
  /// completions had no begin.
  std::uint64_t join(const IoHandles& handles, const scan::Piece& piece, bool with_calls, const Visit& visit);

 private:
  struct Underway {
    std::uint32_t all = 0;
    std::uint32_t blocking = 0;
  };

  void begin(const IoHandles& handles, const event::IoOperationBegin& record, const JoinedOperation& begun,
             const Visit& visit);
  void release(const IoOperation& operation, const Visit& visit);

  OpenOperations<IoOperation> open_;
  std::vector<Underway> by_layer_;
  std::uint32_t blocking_ = 0;
};

}  // namespace otfmill::match
