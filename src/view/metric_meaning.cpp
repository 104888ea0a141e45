#include "view/metric_meaning.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/energy/sensor_kinds.hpp"
#include "base/text.hpp"

namespace otfmill::view {
namespace {

MetricMeaning::Timing timing_of(MetricMode mode) {
  switch (mode) {
    case MetricMode::accumulated_last:
    case MetricMode::absolute_last:
    case MetricMode::relative_last: return MetricMeaning::Timing::since_last;
    case MetricMode::accumulated_next:
    case MetricMode::absolute_next:
    case MetricMode::relative_next: return MetricMeaning::Timing::until_next;
    default: return MetricMeaning::Timing::point;
  }
}

MetricSubject subject_at(const trace::Locations& locations, const trace::Location& location) {
  return {&location, location.type == LocationType::metric ? "" : locations.thread_label(location)};
}

}  // namespace

MetricMeaning meaning_of(const trace::Archive& archive, std::uint32_t member) {
  using Kind = MetricMeaning::Kind;
  const auto declared = archive.definitions().find<definition::MetricMember>(archive.members()[member].id);
  if (!declared) return {};
  const MetricMode mode = declared->metric_mode;
  if (const auto sensor = analysis::sensor_type(archive, member)) {
    if (analysis::is_power(sensor->kind)) return {Kind::level, timing_of(mode), sensor->scale, "W", true};
    const Kind kind = sensor->kind == SensorKind::counter ? Kind::total : Kind::increase;
    return {kind, timing_of(mode), sensor->scale, "J", true};
  }
  MetricMeaning meaning{.timing = timing_of(mode)};
  if (mode == MetricMode::accumulated_start) meaning.kind = Kind::total;
  if (mode == MetricMode::accumulated_last || mode == MetricMode::accumulated_next) meaning.kind = Kind::increase;
  meaning.scale = std::pow(declared->base == Base::binary ? 2.0 : 10.0, static_cast<double>(declared->exponent));
  meaning.unit = base::valid_utf8(archive.definitions().text(declared->unit));
  if (meaning.unit == "#") meaning.unit.clear();
  return meaning;
}

MetricSubject subject_of(const trace::Archive& archive, const trace::Location& recorder, MetricId metric) {
  const trace::Locations& locations = archive.locations();
  const auto instance = archive.definitions().find<definition::MetricInstance>(metric);
  if (!instance) return subject_at(locations, recorder);
  const auto name = [&](IdSpace space) { return base::valid_utf8(archive.definitions().name(space, instance->scope)); };
  switch (instance->metric_scope) {
    case MetricScope::location: {
      const trace::Location* const location = locations.find({instance->scope});
      return subject_at(locations, location != nullptr ? *location : recorder);
    }
    case MetricScope::location_group: {
      const auto is_member = [&](const trace::Location& location) { return location.group.value == instance->scope; };
      const auto found = std::find_if(locations.begin(), locations.end(), is_member);
      if (found == locations.end()) return {&recorder, name(IdSpace::location_group)};
      return {&*found, found->group == found->process_group ? "" : name(IdSpace::location_group)};
    }
    case MetricScope::system_tree_node: return {&recorder, name(IdSpace::system_tree_node)};
    case MetricScope::group: return {&recorder, name(IdSpace::group)};
  }
  return subject_at(locations, recorder);
}

}  // namespace otfmill::view
