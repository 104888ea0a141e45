#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <span>

#include "record/unwind/frame_rule.hpp"

namespace otfmill::record {

/// All zero stands for code that is not known: the rest of a stack that could not be followed to its end.
struct StackFrame {
  std::uintptr_t address;  ///< Within the instruction that is running, or that made the call.
  std::uintptr_t function;
};

/// The outermost frame comes first.
using CallStack = std::span<const StackFrame>;

struct Registers {
  std::uintptr_t instruction = 0;
  std::array<std::uintptr_t, 3> bases{};  ///< By `FrameBase`; 0 if not known.

  static Registers of(const ucontext_t& interrupted);
  /// They are valid until the calling function returns.
  [[gnu::always_inline]] static Registers here() {
    Registers now;
#ifdef __x86_64__
    asm volatile("mov %%rbp, 8(%0); mov %%rbx, 16(%0); mov %%rsp, 24(%0); lea 0(%%rip), %%rax; mov %%rax, (%0)"
                 :
                 : "D"(&now)
                 : "rax", "memory");
#endif
    return now;
  }
};

/// Memory that is sure to be readable from a thread's stack pointer up.
struct StackBounds {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;

  static StackBounds of_this_thread();
};

/// Follows a stack without frame pointers. Unlike libunwind it takes no lock and reads no address unchecked, so it can
/// run in a signal handler whatever was interrupted. Not thread-safe or reentrant: use one per thread.
class Unwinder {
 public:
  Unwinder();

  /// The result lasts until the next call. It lacks the C library's start-up code and this library's own frames. It
  /// also lacks all that was called from the `own_entries` innermost calls into this library.
  CallStack unwind(Registers registers, const StackBounds& bounds, int own_entries = 0);

  /// Call this when a library was unloaded, since another may take its place.
  void forget_rules() { known_.fill({}); }

 private:
  static constexpr std::size_t most_frames = 256;
  static constexpr int set_bits = 10;
  struct KnownRule {
    std::uintptr_t address = 0;
    FrameRule rule;
  };

  /// Null outside any library.
  const FrameRule* rule_at(std::uintptr_t address);

  CodeRange own_code_;
  CodeRange c_library_;
  std::array<std::array<KnownRule, 2>, 1 << set_bits> known_{};
  std::array<StackFrame, most_frames + 1> frames_;
};

}  // namespace otfmill::record
