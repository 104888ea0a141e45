#pragma once

#include <cstdint>
#include <string>

#include "record/unfinished.hpp"

namespace otfmill::record {

/// The memory that a thread writes its events to, laid out as a tail file. Its functions throw `FileError`.
struct Tail {
  std::uint32_t thread = 0;
  TailHeader* header = nullptr;

  /// It starts as private memory.
  static Tail allocate(std::uint32_t thread);
  void free() const;

  [[nodiscard]] unsigned char* chunk() const { return reinterpret_cast<unsigned char*>(header + 1); }
  [[nodiscard]] std::uint64_t end() const { return __atomic_load_n(&header->end, __ATOMIC_ACQUIRE); }

  /// Copies the events to the file, while the thread may be writing more. Returns the end of those that it saved.
  [[nodiscard]] std::uint64_t save(const std::string& path) const;
  /// Puts a shared mapping of the file in the memory's place, while no events are being written. Returns false if the
  /// file system has none.
  [[nodiscard]] bool map(const std::string& path) const;
  /// Puts private memory in the file's place, so that a thread that is still writing harms nothing.
  void detach() const;
};

}  // namespace otfmill::record
