#include "format/old_versions.hpp"

#include <array>

namespace otfmill::format {
namespace {

struct RegionKind {
  RegionRole role = RegionRole::unknown;
  Paradigm paradigm = Paradigm::unknown;
  RegionFlags flags = RegionFlags::none;
};

// OTF2 1.0 had one number for a region's role, paradigm and flags.
RegionKind region_kind(std::uint64_t region_type) {
  using enum RegionRole;
  constexpr auto user = Paradigm::user;
  constexpr auto openmp = Paradigm::openmp;
  constexpr auto mpi = Paradigm::mpi;
  constexpr auto dynamic = RegionFlags::dynamic;
  constexpr auto dynamic_phase = RegionFlags{3};
  // clang-format off
  static constexpr std::array<RegionKind, 36> kinds = {{
      {}, {function}, {loop, user}, {function}, {file_io, user},
      {parallel, openmp}, {loop, openmp}, {sections, openmp}, {section, openmp}, {workshare, openmp},
      {single, openmp}, {master, openmp}, {critical, openmp}, {atomic, openmp}, {barrier, openmp},
      {implicit_barrier, openmp}, {flush, openmp}, {critical_sblock, openmp}, {single_sblock, openmp}, {wrapper, openmp},
      {task, openmp}, {task_wait, openmp}, {barrier, mpi}, {coll_one2all, mpi}, {coll_all2one, mpi},
      {coll_all2all, mpi}, {coll_other, mpi}, {RegionRole::code, user}, {RegionRole::code, user, dynamic},
      {RegionRole::code, user, dynamic_phase},
      {loop, user, dynamic}, {function, user, dynamic}, {loop, user, dynamic_phase}, {task_create, openmp},
      {ordered, openmp},
      {ordered_sblock, openmp}}};
  // clang-format on
  return region_type < kinds.size() ? kinds[region_type] : RegionKind{};
}

// Before OTF2 1.2 a group's type implied its paradigm. libotf2 reads a group of metrics (3) as one of regions.
void set_group_kind(definition::Group& group, std::uint64_t old_type) {
  using enum GroupType;
  constexpr std::array types = {unknown, locations, regions, regions, comm_group, comm_self, comm_locations};
  group.group_type = old_type < types.size() ? types[old_type] : unknown;
  group.paradigm = group.group_type >= comm_locations ? Paradigm::mpi : Paradigm::unknown;
}

template <class Typed, class Change>
void change_if(Record& record, Change change) {
  if (!detail::holds<Typed>(record)) return;
  auto typed = detail::unpack<Typed>(record);
  change(typed);
  record = detail::pack(typed);
}

}  // namespace

// Added fields that are not named here default to zero.
void fill_added_fields(Record& record, std::uint64_t retired) {
  using namespace definition;  // NOLINT(google-build-using-namespace)
  if (type_of(record).fields.back().wire == Wire::value) record.items.push_back({0, {ValueType::string, retired}});
  change_if<ClockProperties>(record, [](auto& clock) { clock.realtime_timestamp = UINT64_MAX; });
  change_if<Attribute>(record, [](auto& attribute) { attribute.description = {}; });
  change_if<LocationGroup>(record, [](auto& group) { group.creating_location_group = {}; });
  change_if<RmaWin>(record, [](auto& win) { win.flags = RmaWinFlags::create_destroy_events; });
  change_if<Group>(record, [&](auto& group) { set_group_kind(group, retired); });
  change_if<Region>(record, [&](auto& region) {
    const RegionKind kind = region_kind(retired);
    region.canonical_name = region.name;
    region.region_role = kind.role;
    region.paradigm = kind.paradigm;
    region.region_flags = kind.flags;
  });
}

}  // namespace otfmill::format
