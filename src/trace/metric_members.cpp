#include "trace/metric_members.hpp"

#include <fmt/format.h>

namespace otfmill::trace {

MetricMembers::MetricMembers(const Definitions& definitions, std::string path) : Catalog(definitions, std::move(path)) {
  definitions.each_current<definition::MetricMember>([&](const definition::MetricMember& member) {
    define(member.member.value, {member.member, definitions.code_in(*names(), member.name)});
  });
  for (const auto& metric_class : definitions.all<definition::MetricClass>()) {
    class_by_metric_.set(metric_class.metric.value, static_cast<std::uint32_t>(classes_.size()));
    std::vector<std::uint32_t>& members = classes_.emplace_back();
    for (const MetricMemberId id : metric_class.members) {
      members.push_back(index_or_placeholder(id.value, [&] {
        return MetricMember{id, names()->code_of(placeholder_name(IdSpace::metric_member, id.value))};
      }));
    }
  }
  const base::IdIndex<> classes_alone = class_by_metric_;
  for (const auto& instance : definitions.all<definition::MetricInstance>()) {
    class_by_metric_.set(instance.metric.value, classes_alone[instance.metric_class.value]);
  }
}

std::uint32_t MetricMembers::index_of(MetricId metric, std::size_t place) const {
  if (const auto members = of(metric); place < members.size()) return members[place];
  const std::uint64_t beyond_any_member_id = (std::uint64_t{place + 1} << 32) | metric.value;
  return index_or_placeholder(beyond_any_member_id, [&] {
    return MetricMember{{}, names()->code_of(fmt::format("<undefined member {} of metric {}>", place, metric.value))};
  });
}

}  // namespace otfmill::trace
