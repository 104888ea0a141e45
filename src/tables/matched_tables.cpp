#include "tables/matched_tables.hpp"

namespace otfmill::tables {

std::span<const MatchedTable> matched_tables() { return {}; }

}  // namespace otfmill::tables
