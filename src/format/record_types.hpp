#pragma once

// The record table as data, for code that treats all kinds alike.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "format/wire.hpp"
#include "otfmill/record_kinds.hpp"

namespace otfmill::format {

using detail::Item;
using detail::Record;
using detail::Section;

struct Enumeration {
  struct Entry {
    std::string_view name;
    std::uint32_t value;
  };
  std::string_view name;
  bool flags = false;
  std::span<const Entry> entries;

  /// The value's name, the names of its flags joined by `|`, or its number if OTF2 3.2 has no name for it.
  [[nodiscard]] std::string text(std::uint64_t value) const;
};

template <class Enum>
const Enumeration& enumeration_of();

template <class Enum>
std::string name_of(Enum value) {
  return enumeration_of<Enum>().text(static_cast<std::uint64_t>(value));
}

enum class Meaning : std::uint8_t {
  count,
  signed_number,
  real,
  time,
  id,
  self,
  peer,
  enumeration,
  text,
  value,
  compound,
  retired,
};

struct FieldType {
  std::string_view name;
  std::string_view cpp_type;
  Wire wire = Wire::none;  ///< Of the field or, in a list, of each element.
  Meaning meaning = Meaning::count;
  Wire list_length = Wire::none;
  IdSpace space{};  ///< For `id` and `self`.
  const Enumeration* enumeration = nullptr;
  bool added = false;      ///< Older records end before this field.
  std::uint8_t index = 0;  ///< In `Record::fields`.

  [[nodiscard]] bool is_list() const { return list_length != Wire::none; }
  /// The bits that stand for "undefined".
  [[nodiscard]] std::uint64_t undefined() const {
    if (meaning == Meaning::signed_number) return std::uint64_t{1} << 63;
    return wire == Wire::byte ? UINT8_MAX : wire == Wire::packed32 ? UINT32_MAX : UINT64_MAX;
  }
};

struct RecordType {
  Section section{};
  std::uint8_t code = 0;
  std::string_view cpp_name;
  std::string_view name;
  std::string_view table;
  std::vector<FieldType> stored;  ///< As in the file.
  std::vector<FieldType> fields;  ///< The same, without retired ones.
};

std::span<const RecordType> record_types();

/// Null for a code that OTF2 3.2 does not define. A location's own definitions include most global kinds.
const RecordType* find_record_type(Section section, std::uint8_t code);

inline const RecordType& type_of(const Record& record) { return *find_record_type(record.section, record.code); }

template <class Typed>
const RecordType& type_of() {
  return *find_record_type(Typed::otf2_section, Typed::otf2_code);
}

/// The events of OTF2 1.0 that hold one packed number are stored without a length.
constexpr bool has_no_length(EventKind kind) {
  using enum EventKind;
  return kind == enter || kind == leave || kind == mpi_isend_complete || kind == mpi_irecv_request ||
         kind == mpi_request_test || kind == mpi_request_cancelled || kind == omp_fork || kind == omp_task_create ||
         kind == omp_task_switch || kind == omp_task_complete;
}

template <detail::Scalar T>
constexpr Wire wire_of() {
  if constexpr (std::is_same_v<T, Ticks> || std::is_same_v<T, double>)
    return Wire::fixed64;
  else
    return sizeof(T) == 1 ? Wire::byte : sizeof(T) == 4 ? Wire::packed32 : Wire::packed64;
}

/// What a value of this type refers to, if it is an id.
constexpr std::optional<IdSpace> space_of(ValueType type) {
  if (type < ValueType::string || type > ValueType::location_group) return std::nullopt;
  return static_cast<IdSpace>(static_cast<int>(type) - static_cast<int>(ValueType::string));
}

constexpr Wire wire_of(ValueType type) {
  using enum ValueType;
  if (type == uint8 || type == int8) return Wire::byte;
  if (type == uint16 || type == int16) return Wire::fixed16;
  if (type == float32) return Wire::fixed32;
  if (type == float64) return Wire::fixed64;
  const bool narrow_id = space_of(type) && type != location;
  return type == uint32 || type == int32 || narrow_id ? Wire::packed32 : Wire::packed64;
}

constexpr std::size_t id_space_count = static_cast<std::size_t>(IdSpace::marker) + 1;
constexpr std::size_t mapping_type_count = static_cast<std::size_t>(IdSpace::location_group) + 1;

constexpr std::uint64_t undefined_id(IdSpace space) {
  return space == IdSpace::location ? UINT64_MAX : space == IdSpace::io_paradigm ? UINT8_MAX : UINT32_MAX;
}

/// Calls `visit(IdSpace, bits)` for every id that the record refers to, in its fields, its list and its values.
template <class AnyRecord, class Visit>
void each_reference(const RecordType& type, AnyRecord& record, Visit&& visit) {
  for (const FieldType& field : type.fields) {
    if (field.meaning == Meaning::id && !field.is_list()) {
      visit(field.space, record.fields[field.index]);
    } else if (field.meaning == Meaning::id) {
      for (auto& item : record.items) visit(field.space, item.value.bits);
    } else if (field.wire == Wire::value || field.wire == Wire::io_property) {
      for (auto& item : record.items) {
        if (const auto space = space_of(item.value.type)) visit(*space, item.value.bits);
      }
    }
  }
}

}  // namespace otfmill::format
