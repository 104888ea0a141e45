#include "output/parquet/encodings.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "format/vectorised.hpp"
#include "format/wire.hpp"
#include "output/parquet/bit_packing.hpp"
#include "output/parquet/thrift.hpp"

namespace otfmill::output::parquet {
namespace {

constexpr std::size_t delta_block = 256;
constexpr std::size_t miniblocks = delta_block / pack_group;

/// How many values from the start equal the first, in whole groups.
template <class Number>
[[gnu::always_inline]] inline std::size_t repeated_groups(std::span<const Number> values) {
  std::size_t count = 0;
  for (; count + pack_group <= values.size(); count += pack_group) {
    Number differences = 0;
    for (std::size_t i = 0; i < pack_group; ++i) differences |= values[count + i] ^ values[0];
    if (differences != 0) break;
  }
  return count;
}
OTFMILL_VECTORISED std::size_t repeated_prefix(Values values) { return repeated_groups(values); }

template <class Number, class Pack>
void append_packed(std::span<const Number> values, Number base, unsigned width, Pack pack, Bytes& out) {
  if (values.empty()) return;
  const std::size_t eights = (values.size() + 7) / 8;
  unsigned char* const start = store_varint(out.room(max_varint_bytes + eights * width + pack_room), eights << 1 | 1);
  unsigned char* to = start;
  for (; values.size() >= pack_group; values = values.subspan(pack_group)) to = pack(values.data(), to);
  if (!values.empty()) {
    std::array<Number, pack_group> padded{};
    std::fill(std::copy(values.begin(), values.end(), padded.begin()), padded.end(), base);
    pack(padded.data(), to);
  }
  out.end_at(start + eights * width);
}

// Runs are looked for only in whole groups, which keeps the search cheap and the packed stretches aligned.
template <class Number, class Pack>
void append_runs_and_groups(std::span<const Number> values, Number base, unsigned width, Pack pack, Bytes& out) {
  std::size_t written = 0;
  for (std::size_t next = 0; next + pack_group <= values.size();) {
    const bool may_repeat = ((values[next] ^ values[next + 1]) | (values[next] ^ values[next + pack_group - 1])) == 0;
    const std::size_t run = may_repeat ? repeated_groups(values.subspan(next)) : 0;
    if (run > 0) {
      append_packed(values.subspan(written, next - written), base, width, pack, out);
      append_run(values[next] - base, run, width, out);
      written = next + run;
    }
    next += std::max(run, pack_group);
  }
  append_packed(values.subspan(written), base, width, pack, out);
}

struct DeltaBlock {
  /// Each delta, less a number near the first. Vector code does more with 32 bits, and narrow deltas fit them.
  std::array<std::uint32_t, delta_block> offsets;
  std::uint32_t least_offset;
  std::int64_t least;
  std::array<std::uint8_t, miniblocks> widths;
  bool too_wide;
};

/// Of the `delta_block` values that follow `values[0]`.
OTFMILL_VECTORISED void measure_deltas(const std::uint64_t* __restrict values, DeltaBlock& __restrict block) {
  const std::uint64_t origin = values[1] - values[0] - (std::uint64_t{1} << 31);
  std::uint64_t offset_bits = 0;
  std::uint32_t least = UINT32_MAX;
  for (std::size_t i = 0; i < delta_block; ++i) {
    const std::uint64_t offset = values[i + 1] - values[i] - origin;
    offset_bits |= offset;
    block.offsets[i] = static_cast<std::uint32_t>(offset);
    least = std::min(least, static_cast<std::uint32_t>(offset));
  }
  block.least_offset = least;
  block.least = static_cast<std::int64_t>(origin + least);
  std::uint32_t all_bits = 0;
  for (std::size_t miniblock = 0; miniblock < miniblocks; ++miniblock) {
    std::uint32_t bits = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < pack_group; ++i) bits |= block.offsets[miniblock * pack_group + i] - least;
    block.widths[miniblock] = static_cast<std::uint8_t>(std::bit_width(bits));
    all_bits |= bits;
  }
  block.too_wide = offset_bits >> 32 != 0 || all_bits >> widest_delta != 0;
}

/// Of a page's last values, which do not fill a block. Padding and the widths of unused miniblocks are zero.
void measure_last_deltas(Values values, DeltaBlock& block) {
  // Repeating the last delta changes neither the minimum nor a width.
  std::array<std::uint64_t, delta_block + 1> padded;  // NOLINT(*-member-init): filled by the next lines.
  std::copy(values.begin(), values.end(), padded.begin());
  const std::size_t count = values.size() - 1;
  const std::uint64_t last_delta = values[count] - values[count - 1];
  std::uint64_t next = values[count];
  for (std::size_t i = values.size(); i < padded.size(); ++i) padded[i] = next += last_delta;
  measure_deltas(padded.data(), block);
  std::fill(block.offsets.begin() + count, block.offsets.end(), block.least_offset);
  std::fill(block.widths.begin() + (count + pack_group - 1) / pack_group, block.widths.end(), 0);
}

void append_delta_block(const DeltaBlock& block, std::size_t count, Bytes& out) {
  unsigned char* to = store_varint(out.room(max_varint_bytes + miniblocks * (1 + pack_room)), zigzag(block.least));
  to = format::store(to, block.widths);
  for (std::size_t first = 0; first < count; first += pack_group) {
    to = pack_bits(&block.offsets[first], block.least_offset, block.widths[first / pack_group], to);
  }
  out.end_at(to);
}

/// Maps a value to a signed integer of the same order. Doing it twice gives the value back.
struct Ordering {
  std::uint64_t flip_always;
  std::uint64_t flip_if_negative;

  [[nodiscard]] std::int64_t key(std::uint64_t bits) const {
    return static_cast<std::int64_t>(bits ^ flip_always ^ (static_cast<std::int64_t>(bits) < 0 ? flip_if_negative : 0));
  }
};

OTFMILL_VECTORISED ValueRange find_range_in(Values values, Ordering order) {
  constexpr std::size_t lanes = 16;
  std::array<std::int64_t, lanes> low{};
  low.fill(order.key(values[0]));
  std::array<std::int64_t, lanes> high = low;
  const auto take = [&](std::size_t lane, std::uint64_t value) {
    low[lane] = std::min(low[lane], order.key(value));
    high[lane] = std::max(high[lane], order.key(value));
  };
  for (; values.size() >= lanes; values = values.subspan(lanes)) {
    for (std::size_t lane = 0; lane < lanes; ++lane) take(lane, values[lane]);
  }
  for (const std::uint64_t value : values) take(0, value);
  const auto value_of = [&](std::int64_t key) {
    return static_cast<std::uint64_t>(order.key(static_cast<std::uint64_t>(key)));
  };
  return {value_of(*std::min_element(low.begin(), low.end())), value_of(*std::max_element(high.begin(), high.end()))};
}

/// The range of integers below 2^52, or nothing if there are others. Under a common exponent they are doubles of the
/// same order, and for those, unlike 64-bit integers, vector code has a minimum and a maximum.
OTFMILL_VECTORISED std::optional<ValueRange> find_small_range(Values values) {
  constexpr auto exponent = std::bit_cast<std::uint64_t>(0x1p52);
  constexpr std::size_t lanes = 16;
  std::array<double, lanes> low{};
  low.fill(std::bit_cast<double>(values[0] | exponent));
  std::array<double, lanes> high = low;
  std::array<std::uint64_t, lanes> bits{};
  const auto take = [&](std::size_t lane, std::uint64_t value) {
    const auto number = std::bit_cast<double>(value | exponent);
    low[lane] = low[lane] < number ? low[lane] : number;
    high[lane] = high[lane] > number ? high[lane] : number;
    bits[lane] |= value;
  };
  for (; values.size() >= lanes; values = values.subspan(lanes)) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < lanes; ++lane) take(lane, values[lane]);
  }
  for (const std::uint64_t value : values) take(0, value);
  if (*std::max_element(bits.begin(), bits.end()) >> 52 != 0) return std::nullopt;
  return ValueRange{std::bit_cast<std::uint64_t>(*std::min_element(low.begin(), low.end())) ^ exponent,
                    std::bit_cast<std::uint64_t>(*std::max_element(high.begin(), high.end())) ^ exponent};
}

OTFMILL_VECTORISED void subtract_narrowly(Values values, std::uint64_t base, std::uint32_t* __restrict differences) {
  for (std::size_t i = 0; i < values.size(); ++i) differences[i] = static_cast<std::uint32_t>(values[i] - base);
}

}  // namespace

void subtract_base(Values values, std::uint64_t base, std::uint32_t* differences) {
  subtract_narrowly(values, base, differences);
}

void append_run(std::uint64_t value, std::size_t count, unsigned width, Bytes& out) {
  unsigned char* const to = store_varint(out.room(max_varint_bytes + sizeof value), count << 1);
  format::store(to, value);
  out.end_at(to + (width + 7) / 8);
}

void append_hybrid(std::span<const std::uint32_t> values, std::uint32_t base, unsigned width, Bytes& out) {
  const auto pack = [&](const std::uint32_t* group, unsigned char* to) { return pack_bits(group, base, width, to); };
  append_runs_and_groups(values, base, width, pack, out);
}

void append_hybrid(std::span<const std::uint8_t> bits, Bytes& out) {
  const auto pack = [](const std::uint8_t* group, unsigned char* to) {
    // The product has the lowest bits of eight bytes side by side in its top byte.
    for (std::size_t first = 0; first < pack_group; first += 8)
      *to++ = static_cast<unsigned char>(format::load<std::uint64_t>(group + first) * 0x0102'0408'1020'4080U >> 56);
    return to;
  };
  append_runs_and_groups(bits, std::uint8_t{0}, 1, pack, out);
}

std::size_t narrow_delta_prefix(Values values) {
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;
  for (std::size_t next = 1; next < values.size(); ++next) {
    const auto delta = static_cast<std::int64_t>(values[next] - values[next - 1]);
    least = std::min(least, delta);
    greatest = std::max(greatest, delta);
    if ((static_cast<std::uint64_t>(greatest) - static_cast<std::uint64_t>(least)) >> widest_delta != 0) return next;
  }
  return values.size();
}

void append_delta_header(std::size_t count, std::int64_t first, Bytes& out) {
  unsigned char* to = out.room(4 * max_varint_bytes);
  for (const std::uint64_t number : {delta_block, miniblocks, count, zigzag(first)}) to = store_varint(to, number);
  out.end_at(to);
}

std::size_t append_delta_blocks(Values values, Bytes& out) {
  DeltaBlock block;  // NOLINT(cppcoreguidelines-pro-type-member-init): measuring fills it in.
  std::size_t done = 0;
  for (; values.size() - done > delta_block; done += delta_block) {
    measure_deltas(&values[done], block);
    if (block.too_wide) break;
    append_delta_block(block, delta_block, out);
  }
  Values last = values.subspan(done, std::min(values.size() - done, delta_block));
  last = last.first(narrow_delta_prefix(last));
  if (last.size() > 1) {
    measure_last_deltas(last, block);
    append_delta_block(block, last.size() - 1, out);
  }
  return done + last.size();
}

bool all_equal(Values values) {
  const Values rest = values.subspan(repeated_prefix(values));
  return std::all_of(rest.begin(), rest.end(), [&](std::uint64_t value) { return value == values[0]; });
}

ValueRange find_range(Values values, ColumnType type) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  // Whatever repeats the first value cannot widen the range, and is much cheaper to look at.
  values = values.subspan(std::max<std::size_t>(repeated_prefix(values), 1) - 1);
  if (values[0] >> 52 == 0) {
    if (const auto range = find_small_range(values)) return *range;
  }
  return find_range_in(values, {type == ColumnType::uint64 ? sign : 0, type == ColumnType::float64 ? ~sign : 0});
}

}  // namespace otfmill::output::parquet
