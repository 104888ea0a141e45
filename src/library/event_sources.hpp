#pragma once

#include "otfmill/trace.hpp"
#include "trace/filter.hpp"

namespace otfmill::library {

Stream<Event> merged_events(Trace trace, trace::Filter filter);

void scan_events(const trace::Archive& archive, const ReadOptions& options,
                 const std::function<void(unsigned, Stream<Event>&)>& visit);

}  // namespace otfmill::library
