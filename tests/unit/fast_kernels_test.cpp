// Each fast kernel against the plain way to the same result.

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>

#include "base/memo.hpp"
#include "format/vectorised.hpp"
#include "output/csv/digits.hpp"
#include "output/parquet/bit_packing.hpp"
#include "trace/clock.hpp"

namespace otfmill {
namespace {

class FastKernels : public ::testing::Test {
 protected:
  /// Every magnitude is as likely as any other.
  std::uint64_t any_size(unsigned most_bits = 64) { return random() >> (64 - most_bits + random() % most_bits); }

  std::vector<double> awkward_doubles() {
    using Limits = std::numeric_limits<double>;
    std::vector numbers = {0.0, -0.0, 1.0, 1 - 0x1p-53, 9.999999999999998, 1e15, 0x1p52, 0x1p53, 0x1p63, -2.5, 5e-16};
    numbers.insert(numbers.end(), {Limits::max(), Limits::lowest(), Limits::denorm_min(), Limits::infinity()});
    for (int round = 0; round < 20'000; ++round) {
      // Few bits make exact ties at the fifteenth decimal.
      numbers.push_back(std::ldexp(static_cast<double>(any_size(53)), -static_cast<int>(random() % 140)));
      numbers.push_back(std::ldexp(static_cast<double>(any_size(40)), -16));
      numbers.push_back(static_cast<double>(any_size(50)) / 2'445'410'000);
    }
    return numbers;
  }

  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
};

template <class Write, class Number>
std::string written_by(Write write, Number number) {
  std::vector<unsigned char> room(output::number_room);
  return {room.data(), write(room.data(), number)};
}

TEST_F(FastKernels, IntegersAreWrittenAsTheLibraryWritesThem) {
  std::vector<std::uint64_t> numbers = {UINT64_MAX, INT64_MAX, std::uint64_t{1} << 63};
  for (std::uint64_t power = 1, digits = 0; digits < 20; ++digits, power *= 10) {
    numbers.insert(numbers.end(), {power - 1, power, 0 - power});
  }
  for (int round = 0; round < 50'000; ++round) numbers.push_back(any_size());
  for (const std::uint64_t number : numbers) {
    ASSERT_EQ(written_by(output::write_unsigned, number), std::to_string(number));
    ASSERT_EQ(written_by(output::write_signed, number), std::to_string(static_cast<std::int64_t>(number)));
  }
}

TEST_F(FastKernels, FifteenDecimalsAreThoseOfPrintf) {
  std::array<char, output::number_room> expected{};
  std::vector<std::uint64_t> numbers;
  for (const double number : awkward_doubles()) numbers.push_back(std::bit_cast<std::uint64_t>(number));
  output::FifteenDecimals decimals{};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t place = i % output::decimals_block;
    if (place == 0) decimals.prepare({&numbers[i], std::min(output::decimals_block, numbers.size() - i)});
    const auto write = [&](unsigned char* to, double number) { return decimals.write(to, place, number); };
    std::snprintf(expected.data(), expected.size(), "%.15f", std::bit_cast<double>(numbers[i]));
    ASSERT_EQ(written_by(write, std::bit_cast<double>(numbers[i])), expected.data());
  }
}

TEST_F(FastKernels, TheShortestTextReadsBackAsTheSameDouble) {
  for (const double number : awkward_doubles()) {
    const std::string text = written_by(output::write_shortest, number);
    ASSERT_EQ(std::bit_cast<std::uint64_t>(std::strtod(text.c_str(), nullptr)), std::bit_cast<std::uint64_t>(number));
    ASSERT_NE(text.find_first_of(".ei"), std::string::npos) << text << " would be read as an integer";
  }
}

TEST_F(FastKernels, BitsArePackedAsOneAtATime) {
  using output::parquet::pack_group;
  for (unsigned width = 0; width <= 32; ++width) {
    const auto base =
        static_cast<std::uint32_t>(random() % ((std::uint64_t{1} << 32) - (std::uint64_t{1} << width) + 1));
    std::array<std::uint32_t, pack_group> values{};
    std::vector<unsigned char> expected(pack_group * width / 8);
    values.fill(base);
    for (std::size_t bit = 0; bit < pack_group * width; ++bit) {
      const std::uint32_t set = random() % 2;
      values[bit / width] += set << bit % width;
      expected[bit / 8] |= set << bit % 8;
    }
    std::vector<unsigned char> room(output::parquet::pack_room);
    unsigned char* const end = output::parquet::pack_bits(values.data(), base, width, room.data());
    ASSERT_EQ(std::vector(room.data(), end), expected) << "width " << width;
  }
}

TEST_F(FastKernels, IntegersBecomeTheDoublesThatACastGives) {
  for (int round = 0; round < 50'000; ++round) {
    const std::uint64_t bits = round % 2 == 0 ? any_size() : 0 - any_size();
    ASSERT_EQ(format::rounded_to_double(bits, false), static_cast<double>(bits));
    ASSERT_EQ(format::rounded_to_double(bits, true), static_cast<double>(static_cast<std::int64_t>(bits)));
  }
}

TEST_F(FastKernels, AMemoGivesEachKeyItsOwnResult) {
  base::Memo<std::uint64_t> memo;
  for (std::uint64_t round = 0; round < 50'000; ++round) {
    const std::uint64_t key = round < 2 ? 1 - round : any_size(12);
    ASSERT_EQ(memo.get(key, [&] { return key + 7; }), key + 7);
  }
}

TEST_F(FastKernels, TimesAreConvertedAsOneAtATime) {
  // Some rates put many times on half a nanosecond.
  constexpr std::array<std::uint64_t, 6> rates = {1000, 1'000'000'000, 2'000'000'000, 2'445'410'000, 2'400'000'000, 3};
  for (int round = 0; round < 300; ++round) {
    const std::uint64_t start = any_size(62);
    const trace::Clock clock{rates[round % rates.size()], {start + any_size(24)}};
    const auto step_bits = static_cast<unsigned>(1 + random() % 42);
    std::vector<std::uint64_t> ticks = {start};
    while (ticks.size() < 2500) ticks.push_back(ticks.back() + any_size(step_bits));
    if (round % 7 == 0) std::swap(ticks[100], ticks[1500]);

    trace::ClockCorrection correction;
    auto offset = static_cast<std::int64_t>(any_size(56));
    for (std::size_t at = random() % 900; at < ticks.size(); at += 1 + random() % 3000) {
      offset += static_cast<std::int64_t>(any_size(step_bits)) - static_cast<std::int64_t>(any_size(step_bits));
      correction.add({{ticks[at]}, offset});
    }
    for (const auto unit : {trace::TimeUnit::nanoseconds, trace::TimeUnit::ticks}) {
      std::vector<std::int64_t> fast(ticks.size());
      trace::convert_times(ticks, correction, clock, unit, fast.data());
      for (std::size_t i = 0; i < ticks.size(); ++i) {
        ASSERT_EQ(fast[i], trace::time_in(unit, clock, correction.correct(ticks[i]))) << "round " << round;
      }
    }
  }
}

}  // namespace
}  // namespace otfmill
