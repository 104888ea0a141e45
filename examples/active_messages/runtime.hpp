#pragma once

// A small runtime for active messages, which shows where one calls otfmill/record.h.
//
// Ranks form a square grid. A message goes along its origin's row to the destination's column, and then along that
// column, so a rank keeps buffers for few others. Each buffer travels as one MPI message.

#include <mpi.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <list>
#include <span>
#include <type_traits>
#include <vector>

#include "otfmill/record.h"

class Runtime {
 public:
  /// Names a handler that takes a `Payload`.
  template <class Payload>
  struct Handler {
    std::uint32_t index = 0;
  };

  struct Counts {
    std::uint64_t sent = 0;
    std::uint64_t handled = 0;
    std::uint64_t forwarded = 0;
    std::uint64_t flushes = 0;
  };

  /// Collective. It must go before MPI_Finalize.
  Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

  /// All ranks add the same handlers in the same order.
  template <class Payload>
  Handler<Payload> add_handler(const char* name, std::function<void(const Payload&)> function) {
    static_assert(std::is_trivially_copyable_v<Payload>);
    const auto run = [function = std::move(function)](Bytes bytes) {
      Payload payload;
      std::memcpy(&payload, bytes.data(), sizeof payload);
      function(payload);
    };
    handlers_.push_back({otfmill_define_region(name), run});
    return {static_cast<std::uint32_t>(handlers_.size() - 1)};
  }

  /// Has the handler run on `destination`, by the end of the next barrier. Handlers may call this too.
  template <class Payload>
  void async(int destination, Handler<Payload> handler, const Payload& payload) {
    issue(destination, handler.index, std::as_bytes(std::span(&payload, 1)));
  }

  /// Runs handlers until no rank has a message left.
  void barrier();

 private:
  using Bytes = std::span<const std::byte>;

  struct Header {
    otfmill_message id;
    std::int32_t destination;
    std::uint32_t handler;
    std::uint64_t bytes;
  };
  struct Registered {
    otfmill_region region;
    std::function<void(Bytes)> run;
  };
  struct Buffer {
    std::vector<std::byte> bytes;
    std::uint64_t messages = 0;
  };
  struct Sending {
    std::vector<std::byte> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  [[nodiscard]] int next_hop(int destination) const;
  [[nodiscard]] std::uint64_t pending_bytes() const;
  void issue(int destination, std::uint32_t handler, Bytes payload);
  void enqueue(const Header& header, Bytes payload);
  void flush(int next);
  bool receive();
  void deliver(const Header& header, Bytes payload);
  void work_until_idle();

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int columns_ = 1;
  Counts counts_;
  std::vector<Registered> handlers_;
  std::vector<Buffer> buffers_;
  std::list<Sending> sending_;
};
