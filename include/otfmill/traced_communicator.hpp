#pragma once

// Traces the active messages of a runtime that knows nothing of otfmill. See docs/active-messages.md. It needs C++17.

#include <atomic>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

#include "otfmill/record.hpp"

namespace otfmill {
namespace detail {

template <class T>
std::string name_of_type() {
  // GCC ends it with `[with T = NAME; ...]` and Clang with `[T = NAME]`.
  const std::string signature = __PRETTY_FUNCTION__;
  const std::size_t start = signature.find("T = ") + 4;
  const std::size_t semicolon = signature.find(';', start);
  return signature.substr(start, (semicolon != std::string::npos ? semicolon : signature.size() - 1) - start);
}

template <class Handler>
otfmill_region region_of_handler() {
  static const otfmill_region region = otfmill_define_region(name_of_type<Handler>().c_str());
  return region;
}

template <class T, class = void>
inline constexpr bool is_container = false;
template <class T>
inline constexpr bool is_container<T, std::void_t<decltype(std::begin(std::declval<const T&>()))>> = true;

template <class T>
std::uint64_t payload_bytes(const T& argument) {
  if constexpr (is_container<T>) {
    std::uint64_t bytes = 0;
    for (const auto& element : argument) bytes += payload_bytes(element);
    return bytes;
  } else {
    return sizeof(T);
  }
}

}  // namespace detail

/// A `Communicator` whose `async(rank, handler, arguments...)` and `barrier()` are traced. Use it in its place, on all
/// ranks. A handler whose first parameter is `auto` gets a pointer to this class, so what it sends is traced too.
template <class Communicator>
class TracedCommunicator : public Communicator {
 public:
  using Communicator::Communicator;

  template <class Handler, class... Arguments>
  void async(int rank, Handler handler, const Arguments&... arguments) {
    const otfmill_message message = issue<Handler>(rank, arguments...);
    const InternalScope internal;
    Communicator::async(rank, Traced<Handler>{handler}, message, arguments...);
  }

  /// Only for a communicator that has it.
  template <class Handler, class... Arguments>
  void async_bcast(Handler handler, const Arguments&... arguments) {
    const otfmill_message message = issue<Handler>(OTFMILL_BROADCAST, arguments...);
    const InternalScope internal;
    Communicator::async_bcast(Traced<Handler>{handler}, message, arguments...);
  }

  void barrier() {
    // What waits in the runtime's buffers cannot be seen from outside.
    otfmill_barrier_begin(sent_, handled_, 0);
    {
      const InternalScope internal;
      Communicator::barrier();
    }
    otfmill_barrier_end(sent_, handled_, 0);
  }

 private:
  /// What the runtime sends in the handler's place. The id travels as the first argument.
  template <class Handler>
  struct Traced {
    Handler handler;

    template <class... Arguments>
    void operator()(Communicator* communicator, otfmill_message message, Arguments&&... arguments) {
      if constexpr (std::is_invocable_v<Handler&, TracedCommunicator*, Arguments...>) {
        (*this)(message, static_cast<TracedCommunicator*>(communicator), std::forward<Arguments>(arguments)...);
      } else {
        (*this)(message, std::forward<Arguments>(arguments)...);
      }
    }

    template <class... Arguments>
    void operator()(otfmill_message message, Arguments&&... arguments) {
      const InternalScope application(false);
      const HandlerScope run(message, detail::region_of_handler<Handler>());
      handler(std::forward<Arguments>(arguments)...);
      count(handled_);
    }
  };

  template <class Handler, class... Arguments>
  static otfmill_message issue(int rank, const Arguments&... arguments) {
    count(sent_);
    if (otfmill_tracing(OTFMILL_TRACE_ASYNC) == 0) return 0;
    const std::uint64_t bytes = (std::uint64_t{0} + ... + detail::payload_bytes(arguments));
    return otfmill_message_issue(rank, bytes, detail::region_of_handler<Handler>());
  }

  static void count(std::atomic<std::uint64_t>& messages) {
    if (otfmill_recorder_ != nullptr) messages.fetch_add(1, std::memory_order_relaxed);
  }

  // Of the whole process, since a runtime need not tell a handler which communicator it runs for.
  static inline std::atomic<std::uint64_t> sent_{0};
  static inline std::atomic<std::uint64_t> handled_{0};
};

}  // namespace otfmill
