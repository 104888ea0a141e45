#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "otfmill/record_kinds.hpp"

namespace otfmill::record {

/// What is known of a request, or of a message that a probe has matched, until the call that completes it.
struct Pending {
  /// An `exchange` is a receive whose status cannot be trusted.
  enum class Kind : std::uint8_t { send, receive, exchange, collective, one_sided, file };

  [[nodiscard]] bool receives() const { return kind == Kind::receive || kind == Kind::exchange; }

  Kind kind{};
  bool persistent = false;
  bool posted_while_paused = false;
  CollectiveOp operation{};
  CommId comm;
  std::uint32_t peer = 0;  ///< Or the root.
  std::uint32_t tag = 0;
  /// The id of its window or file handle, or of a neighbourhood collective's sources.
  std::uint32_t object = UINT32_MAX;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::uint64_t id = 0;  ///< 0 unless it is active and its start is recorded.
};

/// Finds what is pending by its handle. Any thread may complete another's request, so all share it, without a lock.
///
/// A handle may be in it more than once. MPI gives one handle to all the sends that finish at once, and a thread may be
/// given a freed handle before the thread that completed it has come here.
class PendingTable {
 public:
  /// Where the program keeps the handle, and a time after MPI gave it out or before it was handed back.
  struct Sighting {
    std::uint64_t handle;
    const void* address;
    std::uint64_t ticks;
  };

  /// Refuses a handle that is there many times already, which can only be that of finished requests.
  bool add(const Sighting& sighting, const Pending& pending);
  std::optional<Pending> take(const Sighting& sighting);

 private:
  static constexpr std::uint64_t vacant = 0;
  static constexpr std::uint64_t busy = 1;
  static constexpr int bucket_bits = 14;

  /// Never freed, but used again: memory follows the most requests that were ever open.
  struct alignas(64) Node {
    std::atomic<std::uint64_t> handle = busy;
    std::atomic<const void*> send_address = nullptr;
    std::atomic<std::uint64_t> ticks = 0;
    Node* next = nullptr;
    Pending pending;
  };

  static bool claim(Node& node, std::uint64_t handle);
  static Node* best_match(Node* first, const Sighting& sighting);

  std::array<std::atomic<Node*>, 1 << bucket_bits> buckets_{};
};

}  // namespace otfmill::record
