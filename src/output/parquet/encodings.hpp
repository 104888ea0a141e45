#pragma once

// Parquet's encodings of integers.

#include <cstdint>
#include <span>

#include "output/file_format.hpp"

namespace otfmill::output::parquet {

using Values = std::span<const std::uint64_t>;

/// The RLE and bit-packing hybrid, of the differences `values[i] - base`, which are below 2^width.
void append_hybrid(Values values, std::uint64_t base, unsigned width, Bytes& out);

/// The hybrid's form of one value that repeats.
void append_run(std::uint64_t value, std::size_t count, unsigned width, Bytes& out);

/// DELTA_BINARY_PACKED, with 64-bit arithmetic. `first` is written in place of `values[0]`.
void append_deltas(Values values, std::int64_t first, Bytes& out);

bool all_equal(Values values);

struct ValueRange {
  std::uint64_t min;
  std::uint64_t max;
};

/// In the order of the type. Among doubles, a NaN comes out at one end. There is at least one value.
ValueRange find_range(Values values, ColumnType type);

}  // namespace otfmill::output::parquet
