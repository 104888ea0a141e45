#include "library/arrow/arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace otfmill::library {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::size_t slab_bytes = 8 * huge_page_bytes;
constexpr std::size_t buffer_alignment = 64;

std::shared_ptr<unsigned char> map_slab() {
  std::size_t room = slab_bytes + huge_page_bytes;
  void* const mapped = ::mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> mapping(mapped, [room](void* start) { ::munmap(start, room); });
  void* slab = mapped;
  std::align(huge_page_bytes, slab_bytes, slab, room);
  ::madvise(slab, slab_bytes, MADV_HUGEPAGE);  // Only a hint.
  return {mapping, static_cast<unsigned char*>(slab)};
}

std::shared_ptr<unsigned char> from_heap(std::size_t size) {
  constexpr std::align_val_t alignment{buffer_alignment};
  return {static_cast<unsigned char*>(::operator new(size, alignment)),
          [](void* start) { ::operator delete(start, alignment); }};
}

}  // namespace

SharedBytes Arena::copy(format::ByteSpan bytes) {
  const std::shared_ptr<unsigned char> to = allocate((bytes.size() / buffer_alignment + 1) * buffer_alignment);
  std::copy(bytes.begin(), bytes.end(), to.get());
  return to;
}

std::shared_ptr<unsigned char> Arena::allocate(std::size_t size) {
  const std::lock_guard lock(mutex_);
  allocated_ += size;
  if (allocated_ <= huge_page_bytes || size > huge_page_bytes) return from_heap(size);
  if (!slab_ || slab_used_ + size > slab_bytes) {
    slab_ = map_slab();
    slab_used_ = 0;
  }
  return {slab_, slab_.get() + std::exchange(slab_used_, slab_used_ + size)};
}

}  // namespace otfmill::library
