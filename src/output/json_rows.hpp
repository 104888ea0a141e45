#pragma once

#include <functional>
#include <string_view>

#include "table/batch.hpp"

namespace otfmill::output {

/// Gives, in parts, a JSON array with an object for each row. A number that is not finite is null.
void encode_json_rows(const table::Batch& table, const std::function<void(std::string_view)>& take);

}  // namespace otfmill::output
