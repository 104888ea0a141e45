#pragma once

#include <span>
#include <vector>

#include "trace/catalog.hpp"
#include "trace/definitions.hpp"

namespace otfmill::trace {

/// One quantity that is sampled: a sensor or a counter.
struct MetricMember {
  MetricMemberId id;
  std::uint32_t name = 0;
};

class MetricMembers : public Catalog<MetricMember> {
 public:
  MetricMembers(const Definitions& definitions, std::string path);

  /// The indices of the members that a sample of this class or instance holds; empty if it is not defined.
  [[nodiscard]] std::span<const std::uint32_t> of(MetricId metric) const {
    const std::uint32_t index = class_by_metric_[metric.value];
    return index == base::IdIndex<>::absent ? std::span<const std::uint32_t>() : classes_[index];
  }

  /// The index of the member at this place in a sample: a placeholder if the metric has no such member.
  [[nodiscard]] std::uint32_t index_of(MetricId metric, std::size_t place) const;

 private:
  std::vector<std::vector<std::uint32_t>> classes_;
  base::IdIndex<> class_by_metric_;
};

}  // namespace otfmill::trace
