#include "view/metric_meaning.hpp"

#include <cmath>

#include "analysis/energy/sensor_kinds.hpp"
#include "base/text.hpp"

namespace otfmill::view {

MetricMeaning meaning_of(const trace::Archive& archive, std::uint32_t member) {
  using Kind = MetricMeaning::Kind;
  if (const auto sensor = analysis::sensor_type(archive, member)) {
    if (sensor->kind == SensorKind::counter) return {Kind::total, sensor->scale, "J", true};
    if (sensor->kind == SensorKind::interval) return {Kind::increase, sensor->scale, "J", true};
    return {Kind::level, sensor->scale, "W", true};
  }
  const auto declared = archive.definitions().find<definition::MetricMember>(archive.members()[member].id);
  if (!declared) return {};
  MetricMeaning meaning;
  if (declared->metric_mode == MetricMode::accumulated_start) meaning.kind = Kind::total;
  if (declared->metric_mode == MetricMode::accumulated_last) meaning.kind = Kind::increase;
  meaning.scale = std::pow(declared->base == Base::binary ? 2.0 : 10.0, static_cast<double>(declared->exponent));
  meaning.unit = base::valid_utf8(archive.definitions().text(declared->unit));
  if (meaning.unit == "#") meaning.unit.clear();
  return meaning;
}

}  // namespace otfmill::view
