#pragma once

#include <cstdint>

namespace otfmill {

// Defines `Paradigm`, `RegionRole`, `CollectiveOp` and the others, with OTF2's numbers.
#pragma push_macro("ENUMERATION")
#pragma push_macro("V")
#undef ENUMERATION
#undef V
#define ENUMERATION(Name, Storage, values) enum class Name : Storage { values };
#define V(name, number) name = (number),
#include "otfmill/detail/enumerations.def"
#pragma pop_macro("V")
#pragma pop_macro("ENUMERATION")

}  // namespace otfmill
