#include "trace/regions.hpp"

namespace otfmill::trace {

Regions::Regions(const Definitions& definitions, std::string path) : Catalog(definitions, std::move(path)) {
  definitions.each_current<definition::Region>([&](const definition::Region& region) {
    const std::uint32_t name = definitions.code_in(*names(), region.name);
    define(region.region.value, {region.region, name, region.region_role, region.paradigm});
  });
  definitions.each_current<definition::CallingContext>([&](const definition::CallingContext& context) {
    region_by_context_.set(context.calling_context.value, context.region.value);
  });
}

std::uint32_t Regions::index_of(RegionId id) const {
  return index_or_placeholder(id.value, [&] {
    return Region{id, names()->code_of(placeholder_name(IdSpace::region, id.value))};
  });
}

}  // namespace otfmill::trace
