#include "scan/scratch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "format/byte_reader.hpp"
#include "format/vectorised.hpp"
#include "otfmill/error.hpp"

namespace otfmill::scan {
namespace {

constexpr std::size_t word_bytes = 8;

void store_word(unsigned char* to, std::uint64_t word) { std::memcpy(to, &word, word_bytes); }

/// The least and the greatest step of each column. It goes along the rows, where vectors can take several columns at
/// once.
OTFMILL_VECTORISED void bound_steps(const unsigned char* records, std::size_t count, std::size_t words,
                                    std::int64_t* __restrict least, std::int64_t* __restrict most) {
  constexpr std::size_t lanes = 4;
  const std::size_t stride = words * word_bytes;
  const auto bound = [&]<std::size_t Lanes>(std::size_t first) __attribute__((always_inline)) {
    std::array<std::int64_t, Lanes> low;
    std::array<std::int64_t, Lanes> high;
    low.fill(INT64_MAX);
    high.fill(INT64_MIN);
    const unsigned char* cell = records + first * word_bytes;
    for (std::size_t row = 1; row < count; ++row, cell += stride) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < Lanes; ++lane) {
        const std::int64_t step = format::load<std::int64_t>(cell + stride + lane * word_bytes) -
                                  format::load<std::int64_t>(cell + lane * word_bytes);
        low[lane] = std::min(low[lane], step);
        high[lane] = std::max(high[lane], step);
      }
    }
    std::ranges::copy(low, least + first);
    std::ranges::copy(high, most + first);
  };
  std::size_t word = 0;
  for (; word + lanes <= words; word += lanes) bound.template operator()<lanes>(word);
  for (; word < words; ++word) bound.template operator()<1>(word);
}

}  // namespace

// The other half of the budget is for the scan itself, and for the blocks that are being read or written.
Scratch::Scratch(const ReadOptions& read, unsigned threads)
    : budget_(static_cast<std::int64_t>(read.memory_bytes / 2)),
      working_bytes_(read.memory_bytes / 16 / threads),
      folder_(read.scratch_folder.empty() ? format::temporary_folder() : read.scratch_folder),
      progress_(read.progress) {}

Scratch::Block Scratch::keep(format::ByteSpan bytes) {
  const auto size = static_cast<std::int64_t>(bytes.size());
  if (in_memory_.fetch_add(size) + size <= budget_) {
    const std::shared_ptr<unsigned char[]> copy(new unsigned char[bytes.size()],
                                                [this, size](const unsigned char* gone) {
                                                  delete[] gone;
                                                  in_memory_ -= size;
                                                });
    std::copy(bytes.begin(), bytes.end(), copy.get());
    return {copy, 0, bytes.size()};
  }
  in_memory_ -= size;
  try {
    std::unique_lock lock(mutex_);
    if (!file_) file_.emplace(folder_, format::File::Mode::scratch);
    const std::uint64_t offset = std::exchange(file_bytes_, file_bytes_ + bytes.size());
    lock.unlock();
    file_->write(offset, bytes);
    return {nullptr, offset, bytes.size()};
  } catch (const FileError& error) {
    throw FileError(std::string(error.what()) + "; give --scratch a folder with more room, or give more --memory");
  }
}

format::ByteSpan Scratch::load(const Block& block, format::Bytes& room) {
  if (stopped_) std::rethrow_exception(reason_);
  const std::uint64_t loaded = loaded_ += block.size;
  if (phase_bytes_ > 0 && progress_ && std::this_thread::get_id() == reporter_) {
    try {
      progress_({std::min(loaded, phase_bytes_), phase_bytes_, 0});
    } catch (...) {
      reason_ = std::current_exception();
      stopped_ = true;
      throw;
    }
  }
  if (block.in_memory) return {block.in_memory.get(), block.size};
  file_->read(block.offset, block.size, room);
  return room;
}

void Scratch::begin_phase(std::uint64_t bytes) {
  reporter_ = std::this_thread::get_id();
  phase_bytes_ = bytes;
  loaded_ = 0;
}

// A column is its first word, its least step, the width of the steps above that, and those steps.
void pack_words(const void* records, std::size_t count, std::size_t words, format::Bytes& packed) {
  const std::size_t stride = words * word_bytes;
  packed.clear();
  unsigned char* out = packed.room(words * (count + 3) * word_bytes);
  const auto* const first = static_cast<const unsigned char*>(records);
  thread_local format::Buffer<std::int64_t> bounds;
  bounds.resize(2 * words);
  bound_steps(first, count, words, bounds.data(), bounds.data() + words);
  for (std::size_t word = 0; word < words; ++word) {
    const unsigned char* cell = first + word * word_bytes;
    auto before = format::load<std::int64_t>(cell);
    const std::int64_t least = bounds[word];
    const std::size_t width = (std::bit_width(static_cast<std::uint64_t>(bounds[words + word] - least)) + 7) / 8;
    store_word(out, before);
    store_word(out + word_bytes, least);
    out[2 * word_bytes] = static_cast<unsigned char>(width);
    out += 2 * word_bytes + 1;
    if (width == 0) continue;
#pragma GCC unroll 4
    for (std::size_t row = 1; row < count; ++row, out += width) {
      const auto now = format::load<std::int64_t>(cell += stride);
      store_word(out, now - std::exchange(before, now) - least);
    }
  }
  // Unpacking loads whole words.
  store_word(out, 0);
  packed.end_at(out + word_bytes);
}

void unpack_words(format::ByteSpan packed, std::size_t count, std::size_t words, void* records) {
  const std::size_t stride = words * word_bytes;
  const unsigned char* in = packed.data();
  for (std::size_t word = 0; word < words; ++word) {
    unsigned char* cell = static_cast<unsigned char*>(records) + word * word_bytes;
    auto value = format::load<std::uint64_t>(in);
    const auto least = format::load<std::uint64_t>(in + word_bytes);
    const std::size_t width = in[2 * word_bytes];
    const std::uint64_t mask = format::low_bytes[width];
    in += 2 * word_bytes + 1;
    store_word(cell, value);
#pragma GCC unroll 4
    for (std::size_t row = 1; row < count; ++row, in += width)
      store_word(cell += stride, value += least + (format::load<std::uint64_t>(in) & mask));
  }
}

}  // namespace otfmill::scan
