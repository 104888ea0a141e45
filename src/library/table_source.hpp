#pragma once

#include "otfmill/trace.hpp"

namespace otfmill::library {

Stream<Table> table_batches(Trace trace, const std::string& name, ReadOptions options);

}  // namespace otfmill::library
