#pragma once

#include "trace/catalog.hpp"
#include "trace/definitions.hpp"

namespace otfmill::trace {

struct Region {
  RegionId id;
  std::uint32_t name = 0;
  RegionRole role{};
  Paradigm paradigm{};
};

class Regions : public Catalog<Region> {
 public:
  Regions(const Definitions& definitions, std::string path);

  [[nodiscard]] std::uint32_t index_of(RegionId id) const;

  /// Stands for the time in which the tracer writes its buffer out.
  [[nodiscard]] std::uint32_t buffer_flush() const;

  /// One name may have several regions.
  [[nodiscard]] bool same_name(std::uint32_t one, std::uint32_t other) const {
    return one == other || (*this)[one].name == (*this)[other].name;
  }

  /// Unlike the index of a region that is not defined, its key is the same in every process.
  [[nodiscard]] std::uint64_t key_of(std::uint32_t index) const;
  [[nodiscard]] std::uint32_t index_of_key(std::uint64_t key) const;
};

}  // namespace otfmill::trace
