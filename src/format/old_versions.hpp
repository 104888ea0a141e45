#pragma once

#include <cstdint>

#include "format/record_types.hpp"

namespace otfmill::format {

/// Completes a record that ended before its added fields, with the values that libotf2 gives them.
/// `retired` is the field that the older version had in their place, if it had one.
void fill_added_fields(Record& record, std::uint64_t retired);

}  // namespace otfmill::format
