#pragma once

// Names as people read them. Tables keep the recorded ones.

#include <span>
#include <string>
#include <vector>

namespace otfmill::base {

/// A C++ symbol as its source spells it, and any other name as it is.
std::string demangled(const std::string& name);

/// The names, demangled and printable, with the middle cut out of those that have more than `most` characters. The
/// names must differ, and so do the results: those that would read alike end in a hash of the whole.
std::vector<std::string> distinct_labels(std::span<const std::string> names, std::size_t most);

}  // namespace otfmill::base
