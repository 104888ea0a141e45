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
};

}  // namespace otfmill::trace
