// What is read and written. docs/io.md has the columns.
#pragma once

#include "analysis/declaration.hpp"

namespace otfmill::analysis {

enum class IoBy : std::uint8_t { file, rank, layer };

Declaration declare_io();

Start start_io(IoBy by);

bool has_io(const trace::Archive& archive);

}  // namespace otfmill::analysis
