#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace otfmill {

/// What an id refers to. Those up to `location_group` are numbered as OTF2's mapping types.
enum class IdSpace : std::uint8_t {
  string,
  attribute,
  location,
  region,
  group,
  metric,
  comm,
  parameter,
  rma_win,
  source_code_location,
  calling_context,
  interrupt_generator,
  io_file,
  io_handle,
  location_group,
  system_tree_node,
  callsite,
  callpath,
  metric_member,
  cart_dimension,
  cart_topology,
  io_paradigm,
  marker,
};

/// The id of a definition. It starts out undefined, and one space's id cannot pass for another's.
template <IdSpace Space, class Integer = std::uint32_t>
struct Id {
  static constexpr IdSpace space = Space;
  Integer value = std::numeric_limits<Integer>::max();

  [[nodiscard]] constexpr bool defined() const { return value != std::numeric_limits<Integer>::max(); }
  auto operator<=>(const Id&) const = default;
};

using StringId = Id<IdSpace::string>;
using AttributeId = Id<IdSpace::attribute>;
using LocationId = Id<IdSpace::location, std::uint64_t>;
using RegionId = Id<IdSpace::region>;
using GroupId = Id<IdSpace::group>;
using MetricId = Id<IdSpace::metric>;
using CommId = Id<IdSpace::comm>;
using ParameterId = Id<IdSpace::parameter>;
using RmaWinId = Id<IdSpace::rma_win>;
using SourceCodeLocationId = Id<IdSpace::source_code_location>;
using CallingContextId = Id<IdSpace::calling_context>;
using InterruptGeneratorId = Id<IdSpace::interrupt_generator>;
using IoFileId = Id<IdSpace::io_file>;
using IoHandleId = Id<IdSpace::io_handle>;
using LocationGroupId = Id<IdSpace::location_group>;
using SystemTreeNodeId = Id<IdSpace::system_tree_node>;
using CallsiteId = Id<IdSpace::callsite>;
using CallpathId = Id<IdSpace::callpath>;
using MetricMemberId = Id<IdSpace::metric_member>;
using CartDimensionId = Id<IdSpace::cart_dimension>;
using CartTopologyId = Id<IdSpace::cart_topology>;
using IoParadigmId = Id<IdSpace::io_paradigm, std::uint8_t>;
using MarkerId = Id<IdSpace::marker>;

/// A reading of the trace's own clock, whose rate `definition::ClockProperties` gives.
struct Ticks {
  std::uint64_t value = 0;

  auto operator<=>(const Ticks&) const = default;
};

}  // namespace otfmill
