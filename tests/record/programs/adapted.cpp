// A runtime with YGM's interface that knows nothing of otfmill, traced through the adapter on two ranks.

#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <deque>

#include "otfmill/traced_communicator.hpp"

/// Both ranks run the same program, so a message is a copy of a closure with its number among the kinds of closure.
class PlainRuntime {
 public:
  explicit PlainRuntime(MPI_Comm comm) : comm_(comm) { MPI_Comm_rank(comm, &rank_); }
  [[nodiscard]] int rank() const { return rank_; }

  template <class Handler, class... Arguments>
  void async(int rank, Handler handler, const Arguments&... arguments) {
    const auto closure = [=](PlainRuntime* runtime) mutable { handler(runtime, arguments...); };
    Packet packet{.kind = kind_of<std::remove_const_t<decltype(closure)>>};
    std::memcpy(packet.closure.data(), &closure, sizeof closure);
    outbox_.emplace_back(rank, packet);
  }

  template <class Handler, class... Arguments>
  void async_bcast(Handler handler, const Arguments&... arguments) {
    for (const int rank : {0, 1}) async(rank, handler, arguments...);
  }

  /// In each round the two ranks swap at most one message, until neither has one.
  void barrier() {
    for (bool busy = true; busy;) {
      std::array<Packet, 2> outgoing;
      const bool sending = !outbox_.empty();
      if (sending) outgoing.at(outbox_.front().first) = outbox_.front().second;
      if (sending) outbox_.pop_front();
      std::array<Packet, 4> all;
      MPI_Allgather(outgoing.data(), sizeof outgoing, MPI_BYTE, all.data(), sizeof outgoing, MPI_BYTE, comm_);
      busy = false;
      for (int i = 0; i < 4; ++i) {
        busy = busy || all[i].kind >= 0;
        if (all[i].kind >= 0 && i % 2 == rank_) kinds()[all[i].kind](all[i].closure.data(), this);
      }
    }
  }

 private:
  struct Packet {
    int kind = -1;
    alignas(8) std::array<char, 64> closure{};
  };

  static std::deque<void (*)(void*, PlainRuntime*)>& kinds() {
    static std::deque<void (*)(void*, PlainRuntime*)> all;
    return all;
  }

  template <class Closure>
  static inline const int kind_of = [] {
    kinds().push_back([](void* closure, PlainRuntime* runtime) { (*static_cast<Closure*>(closure))(runtime); });
    return static_cast<int>(kinds().size()) - 1;
  }();

  MPI_Comm comm_;
  int rank_ = 0;
  std::deque<std::pair<int, Packet>> outbox_;
};

struct Bounce {
  void operator()(auto* runtime, int left) const {
    if (left > 0) runtime->async(1 - runtime->rank(), Bounce{}, left - 1);
  }
};

struct Announce {
  void operator()(std::array<double, 3> numbers) const { std::printf("%g\n", numbers[2]); }
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  otfmill::TracedCommunicator<PlainRuntime> runtime(MPI_COMM_WORLD);
  if (runtime.rank() == 0) runtime.async(1, Bounce{}, 2);
  runtime.barrier();
  if (runtime.rank() == 1) runtime.async_bcast(Announce{}, std::array{1.0, 2.0, 3.0});
  runtime.barrier();
  MPI_Finalize();
}
