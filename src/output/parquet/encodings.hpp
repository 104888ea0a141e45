#pragma once

// Parquet's encodings of integers.

#include <cstdint>
#include <span>

#include "format/wire.hpp"
#include "output/file_format.hpp"

namespace otfmill::output::parquet {

using Values = std::span<const std::uint64_t>;

/// The RLE and bit-packing hybrid, of the differences `values[i] - base`, which are below 2^width.
void append_hybrid(std::span<const std::uint32_t> values, std::uint32_t base, unsigned width, Bytes& out);
/// The same, of values that are 0 or 1.
void append_hybrid(std::span<const std::uint8_t> bits, Bytes& out);

/// The differences `values[i] - base`, which are below 2^32.
void subtract_base(Values values, std::uint64_t base, std::uint32_t* differences);

/// The hybrid's form of one value that repeats.
void append_run(std::uint64_t value, std::size_t count, unsigned width, Bytes& out);

/// Levels and texts are stored after their length in bytes.
template <class Append>
void append_sized(Bytes& out, Append append) {
  out.extend(sizeof(std::uint32_t));
  const std::size_t start = out.size();
  append();
  format::store(&out[start - sizeof(std::uint32_t)], static_cast<std::uint32_t>(out.size() - start));
}

/// The most bits that a delta gets. Parquet allows 64, but fastparquet silently misreads more than these.
constexpr unsigned widest_delta = 28;

/// How many values from the start have deltas that fit `widest_delta` in one block.
std::size_t narrow_delta_prefix(Values values);

/// The header of DELTA_BINARY_PACKED.
void append_delta_header(std::size_t count, std::int64_t first, Bytes& out);

/// Its blocks, with 64-bit arithmetic, up to the first delta that would be too wide. Returns how many values they
/// hold, with the first.
std::size_t append_delta_blocks(Values values, Bytes& out);

bool all_equal(Values values);

struct ValueRange {
  std::uint64_t min;
  std::uint64_t max;
};

/// In the order of the type. Among doubles, a NaN comes out at one end. There is at least one value.
ValueRange find_range(Values values, ColumnType type);

}  // namespace otfmill::output::parquet
