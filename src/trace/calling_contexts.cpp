#include "trace/calling_contexts.hpp"

#include <algorithm>
#include <cmath>

namespace otfmill::trace {

CallingContexts::CallingContexts(const Definitions& definitions, const Regions& regions) {
  for (const auto& context : definitions.all<definition::CallingContext>()) {
    by_id_.set(context.calling_context.value, static_cast<std::uint32_t>(contexts_.size()));
    contexts_.push_back({regions.index_of(context.region), context.parent.value});
  }
  for (Context& context : contexts_) context.parent = by_id_[context.parent];
  break_cycles();

  constexpr double periods = 4;
  for (const auto& generator : definitions.all<definition::InterruptGenerator>()) {
    const double unit = std::pow(generator.base == Base::binary ? 2 : 10, static_cast<double>(generator.exponent));
    const double reach = std::round(periods * static_cast<double>(generator.period) * unit * 1e9);
    if (generator.interrupt_generator_mode == InterruptGeneratorMode::time && reach >= 1 && reach < 0x1p62)
      reach_by_generator_.set(generator.interrupt_generator.value, static_cast<std::uint64_t>(reach));
  }
}

// A corrupt trace may make a context its own caller.
void CallingContexts::break_cycles() {
  std::vector<std::uint32_t> first_walk(contexts_.size(), none);
  for (std::uint32_t walk = 0; walk < contexts_.size(); ++walk) {
    for (std::uint32_t index = walk; index != none && first_walk[index] == none; index = contexts_[index].parent) {
      first_walk[index] = walk;
      std::uint32_t& parent = contexts_[index].parent;
      if (parent != none && first_walk[parent] == walk) parent = none;
    }
  }
}

void CallingContexts::unwind(std::uint32_t index, std::vector<std::uint32_t>& regions) const {
  regions.clear();
  for (; index != none; index = contexts_[index].parent) regions.push_back(contexts_[index].region);
  std::reverse(regions.begin(), regions.end());
}

std::int64_t CallingContexts::reach_ns(std::uint64_t generator) const {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(reach_by_generator_[generator], INT64_MAX));
}

}  // namespace otfmill::trace
