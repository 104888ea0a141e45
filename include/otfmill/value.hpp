#pragma once

#include <bit>
#include <cstdint>

#include "otfmill/enumerations.hpp"
#include "otfmill/ids.hpp"

namespace otfmill {

/// A number or an id, with its type: the value of an attribute or of a property.
struct Value {
  ValueType type = ValueType::none;
  /// An integer (sign-extended if signed), an id, or the bit pattern of a floating-point number.
  std::uint64_t bits = 0;

  static constexpr Value of(std::uint64_t number) { return {ValueType::uint64, number}; }
  static constexpr Value of(std::int64_t number) { return {ValueType::int64, static_cast<std::uint64_t>(number)}; }
  static constexpr Value of(double number) { return {ValueType::float64, std::bit_cast<std::uint64_t>(number)}; }
  static constexpr Value of(StringId text) { return {ValueType::string, text.value}; }

  [[nodiscard]] constexpr bool is_signed() const { return type >= ValueType::int8 && type <= ValueType::int64; }
  [[nodiscard]] constexpr bool is_real() const { return type == ValueType::float32 || type == ValueType::float64; }

  /// The number, rounded if it is an integer beyond 2^53.
  [[nodiscard]] constexpr double to_double() const {
    if (type == ValueType::float64) return std::bit_cast<double>(bits);
    if (type == ValueType::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return is_signed() ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
  }

  bool operator==(const Value&) const = default;
};

/// One member of a metric sample: a `uint64`, an `int64` or a `float64`.
struct MetricValue : Value {};

/// One entry of an event's attribute list.
struct AttributeValue {
  AttributeId attribute;
  Value value;

  bool operator==(const AttributeValue&) const = default;
};

struct IoParadigmProperty {
  IoParadigmPropertyKind property{};
  Value value;

  bool operator==(const IoParadigmProperty&) const = default;
};

/// One entry of a location's mapping table.
struct IdMapping {
  std::uint64_t local = 0;
  std::uint64_t global = 0;

  bool operator==(const IdMapping&) const = default;
};

}  // namespace otfmill
