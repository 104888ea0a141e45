#include "trace/regions.hpp"

namespace otfmill::trace {

namespace {

constexpr std::uint64_t key_of_flush = std::uint64_t{1} << 32;

}  // namespace

Regions::Regions(const Definitions& definitions, std::string path) : Catalog(definitions, std::move(path)) {
  definitions.each_current<definition::Region>([&](const definition::Region& region) {
    const std::uint32_t name = definitions.code_in(*names(), region.name);
    define(region.region.value, {region.region, name, region.region_role, region.paradigm});
  });
}

std::uint32_t Regions::index_of(RegionId id) const {
  return index_or_placeholder(id.value, [&] {
    return Region{id, names()->code_of(placeholder_name(IdSpace::region, id.value))};
  });
}

std::uint32_t Regions::buffer_flush() const {
  return index_or_placeholder(key_of_flush, [&] {
    return Region{{}, names()->code_of("(buffer flush)"), RegionRole::artificial, Paradigm::measurement_system};
  });
}

std::uint64_t Regions::key_of(std::uint32_t index) const {
  const Region& region = (*this)[index];
  return index >= defined().size() && region.role == RegionRole::artificial ? key_of_flush : region.id.value;
}

std::uint32_t Regions::index_of_key(std::uint64_t key) const {
  return key == key_of_flush ? buffer_flush() : index_of({static_cast<std::uint32_t>(key)});
}

}  // namespace otfmill::trace
