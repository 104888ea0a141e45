#pragma once

// Reads the call frame information of x86-64 code, in `.eh_frame`: see section 6.4 of DWARF 5, and "Exception Frames"
// in the Linux Standard Base. All here is async-signal-safe.

#include <array>
#include <cstdint>

namespace otfmill::record {

/// Where a loaded library or program lies, or nothing.
struct CodeRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  const unsigned char* frame_index = nullptr;  ///< Its `.eh_frame_hdr`, if it has one.

  static CodeRange around(std::uintptr_t address);
  [[nodiscard]] bool contains(std::uintptr_t address) const { return address - begin < end - begin; }
};

/// The registers that compilers base a frame on.
enum class FrameBase : std::uint8_t { rbp, rbx, rsp };

/// How to get from one instruction's registers to its caller's.
struct FrameRule {
  enum class Kind : std::uint8_t {
    unknown,
    outermost,
    signal_return,  ///< The stack holds the `ucontext_t` of the code that was interrupted.
    offset,         ///< The caller's stack pointer is `base` plus `offset`,
    indirect,       ///< or is stored there. The return address lies just below it.
  };
  enum class Saved : std::uint8_t { unchanged, lost, from_caller_sp, from_rbp };
  struct Place {
    Saved how = Saved::unchanged;
    std::int16_t offset = 0;
  };

  std::uintptr_t function = 0;  ///< Where it begins, or the instruction itself if that is not known.
  std::int32_t offset = 0;
  Kind kind = Kind::unknown;
  FrameBase base = FrameBase::rsp;
  std::array<Place, 2> saved{};  ///< Of the caller's rbp and rbx.
};

FrameRule find_frame_rule(const CodeRange& code, std::uintptr_t address);

}  // namespace otfmill::record
