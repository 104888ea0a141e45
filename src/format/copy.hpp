#pragma once

#include <cstddef>
#include <cstring>

namespace otfmill::format {

/// Copying this much is faster than copying a short text's exact size.
constexpr std::size_t copy_step = 64;

/// Copies `copy_step` bytes, in the widest registers that the caller is built for.
[[gnu::always_inline]] inline void copy_one_step(const unsigned char* from, unsigned char* to) {
  using Half [[gnu::vector_size(copy_step / 2), gnu::aligned(1), gnu::may_alias]] = unsigned char;
  reinterpret_cast<Half*>(to)[0] = reinterpret_cast<const Half*>(from)[0];
  reinterpret_cast<Half*>(to)[1] = reinterpret_cast<const Half*>(from)[1];
}

/// Both sides need `copy_step` more room than the size.
[[gnu::always_inline]] inline unsigned char* copy_in_steps(const unsigned char* from, std::size_t size,
                                                           unsigned char* to) {
  std::size_t done = 0;
  do {
    copy_one_step(from + done, to + done);
    done += copy_step;
  } while (done < size);
  return to + size;
}

/// For whole columns. On AMD's CPUs `memcpy` is ten times slower where both sides lie at nearly the same place in
/// their pages, as large buffers do.
void copy_bytes(const void* from, std::size_t size, void* to);

}  // namespace otfmill::format
