// Records as few bytes: each 32-bit field is stored as its steps from one record to the next, in as few bytes as the
// widest step needs. That takes about a fifth of the room.
#pragma once

#include <cstddef>

#include "format/buffer.hpp"

namespace otfmill::scan {

/// Both take a `size` that is a multiple of 8, and need room for one more record after the last.
void pack_records(const void* records, std::size_t count, std::size_t size, format::Bytes& packed);
void unpack_records(format::ByteSpan packed, std::size_t count, std::size_t size, void* records);

}  // namespace otfmill::scan
