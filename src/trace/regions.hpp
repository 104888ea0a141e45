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

  /// The innermost region of a calling context; nothing if the context is not defined.
  [[nodiscard]] std::optional<RegionId> of(CallingContextId context) const {
    if (!region_by_context_.contains(context.value)) return std::nullopt;
    return RegionId{static_cast<std::uint32_t>(region_by_context_[context.value])};
  }

 private:
  base::IdIndex<std::uint64_t> region_by_context_;  ///< Wide, to tell an undefined region from an absent context.
};

}  // namespace otfmill::trace
