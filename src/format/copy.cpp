#include "format/copy.hpp"

#include <algorithm>

#include "format/vectorised.hpp"

namespace otfmill::format {
namespace {

OTFMILL_VECTORISED void copy_exactly(const unsigned char* from, std::size_t size, unsigned char* to) {
  std::size_t done = 0;
  for (; done + copy_step <= size; done += copy_step) copy_one_step(from + done, to + done);
  std::copy(from + done, from + size, to + done);
}

}  // namespace

void copy_bytes(const void* from, std::size_t size, void* to) {
  copy_exactly(static_cast<const unsigned char*>(from), size, static_cast<unsigned char*>(to));
}

}  // namespace otfmill::format
