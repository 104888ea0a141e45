#include "trace/regions.hpp"

namespace otfmill::trace {

Regions::Regions(const Definitions& definitions, std::string path) : Catalog(std::move(path)) {
  for (const format::Record& record : definitions.records()) {
    if (!detail::holds<definition::Region>(record) || definitions.is_replaced(record)) continue;
    const auto region = detail::unpack<definition::Region>(record);
    const std::uint32_t name = names()->code_of(definitions.text(region.name));
    define(region.region.value, {region.region, name, region.region_role, region.paradigm});
  }
}

std::uint32_t Regions::index_of(RegionId id) const {
  return index_or_placeholder(id.value, [&] {
    return Region{id, names()->code_of(placeholder_name(IdSpace::region, id.value))};
  });
}

}  // namespace otfmill::trace
