#pragma once

// Not part of the supported API: how a record of any kind is held, and its conversion to and from the typed structs.

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "otfmill/value.hpp"

namespace otfmill::detail {

/// The kind of file that a record belongs to. Each has its own codes.
enum class Section : std::uint8_t { event, definition, local_definition, marker };

struct Item {
  std::uint64_t key = 0;
  Value value;

  bool operator==(const Item&) const = default;
};

struct Record {
  Section section = Section::event;
  std::uint8_t code = 0;
  /// The bits of each scalar field. A text field holds its offset in `text`.
  std::array<std::uint64_t, 10> fields{};
  /// The record's list or its typed value: no kind has more than one of them.
  std::vector<Item> items;
  /// The text fields, each ended by a NUL.
  std::string text;

  bool operator==(const Record&) const = default;
};

template <class T>
concept Wrapped = requires(T wrapped) {
  wrapped.value + 1;
};

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || Wrapped<T>;

template <Scalar T>
constexpr std::uint64_t to_bits(T field) {
  if constexpr (Wrapped<T>)
    return field.value;
  else if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<std::uint64_t>(field);
  else
    return static_cast<std::uint64_t>(field);
}

template <Scalar T>
constexpr T from_bits(std::uint64_t bits) {
  if constexpr (Wrapped<T>)
    return T{static_cast<decltype(T::value)>(bits)};
  else if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<T>(bits);
  else
    return static_cast<T>(bits);
}

template <class T>
constexpr Item to_item(const T& element) {
  if constexpr (Scalar<T>)
    return {0, {ValueType::none, to_bits(element)}};
  else if constexpr (std::is_same_v<T, IdMapping>)
    return {element.local, {ValueType::none, element.global}};
  else if constexpr (std::is_same_v<T, IoParadigmProperty>)
    return {to_bits(element.property), element.value};
  else
    return {0, static_cast<const Value&>(element)};
}

template <class T>
constexpr T from_item(const Item& item) {
  if constexpr (Scalar<T>)
    return from_bits<T>(item.value.bits);
  else if constexpr (std::is_same_v<T, IdMapping>)
    return {item.key, item.value.bits};
  else if constexpr (std::is_same_v<T, IoParadigmProperty>)
    return {from_bits<IoParadigmPropertyKind>(item.key), item.value};
  else
    return T{item.value};
}

template <class Typed>
Record pack(const Typed& typed) {
  Record record{.section = Typed::otf2_section, .code = Typed::otf2_code, .items = {}, .text = {}};
  std::size_t index = 0;
  Typed::each_field(typed, [&]<class T>(const T& field) {
    if constexpr (Scalar<T>) {
      record.fields[index] = to_bits(field);
    } else if constexpr (std::is_same_v<T, std::string>) {
      record.fields[index] = record.text.size();
      record.text.append(field, 0, field.find('\0')).push_back('\0');
    } else if constexpr (std::is_same_v<T, Value>) {
      record.items.push_back(to_item(field));
    } else {
      for (const auto& element : field) record.items.push_back(to_item(element));
    }
    ++index;
  });
  return record;
}

template <class Typed>
Typed unpack(const Record& record) {
  Typed typed;
  std::size_t index = 0;
  Typed::each_field(typed, [&]<class T>(T& field) {
    if constexpr (Scalar<T>) {
      field = from_bits<T>(record.fields[index]);
    } else if constexpr (std::is_same_v<T, std::string>) {
      field = record.text.c_str() + record.fields[index];
    } else if constexpr (std::is_same_v<T, Value>) {
      field = record.items.front().value;
    } else {
      for (const Item& item : record.items) field.push_back(from_item<typename T::value_type>(item));
    }
    ++index;
  });
  return typed;
}

template <class Typed>
bool holds(const Record& record) {
  return record.section == Typed::otf2_section && record.code == Typed::otf2_code;
}

}  // namespace otfmill::detail
