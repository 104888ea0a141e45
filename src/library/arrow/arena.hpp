#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

#include "format/buffer.hpp"

namespace otfmill::library {

using SharedBytes = std::shared_ptr<const unsigned char>;

/// The memory of one table's rows. Page faults would be most of the cost of a large table, so after its first
/// megabytes it lies in slabs of huge pages. A slab goes when all that lies in it has gone. Threads may share an arena.
class Arena {
 public:
  SharedBytes copy(format::ByteSpan bytes);

 private:
  std::shared_ptr<unsigned char> allocate(std::size_t size);

  std::mutex mutex_;
  std::shared_ptr<unsigned char> slab_;
  std::size_t slab_used_ = 0;
  std::size_t allocated_ = 0;
};

}  // namespace otfmill::library
