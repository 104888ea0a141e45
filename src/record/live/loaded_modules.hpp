#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "record/journal.hpp"

struct dl_phdr_info;

namespace otfmill::record {

/// The program and its libraries, as they were at the last `refresh`. Not thread-safe.
class LoadedModules {
 public:
  struct Loaded {
    Journal::Module module;
    std::uintptr_t bias = 0;  ///< What the loader added to the file's addresses.
    std::uintptr_t begin = UINTPTR_MAX;
    std::uintptr_t end = 0;
  };

  /// Returns whether a library was unloaded since the last time.
  bool refresh();
  /// Null if it lies in none.
  [[nodiscard]] const Loaded* find(std::uintptr_t address) const;

 private:
  static Loaded describe(const dl_phdr_info& listed);

  std::vector<Loaded> loaded_;
  std::uint64_t loads_ = 0;
  std::uint64_t unloads_ = 0;
};

}  // namespace otfmill::record
