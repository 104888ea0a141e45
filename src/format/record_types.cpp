#include "format/record_types.hpp"

#include <array>

namespace otfmill::format {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.
#define V(name, number) {#name, number},
#define ENUMERATION(Name, Storage, ...)                                             \
  template <>                                                                       \
  const Enumeration& enumeration_of<Name>() {                                       \
    static constexpr Enumeration::Entry entries[] = {__VA_ARGS__};                  \
    static constexpr Enumeration enumeration{#Name, sizeof(Storage) == 4, entries}; \
    return enumeration;                                                             \
  }
#include "otfmill/detail/enumerations.def"
#undef ENUMERATION
#undef V
// NOLINTEND(bugprone-macro-parentheses)

std::string Enumeration::text(std::uint64_t value) const {
  std::string names;
  for (const Entry& entry : entries) {
    if (names.empty() && entry.value == value) return std::string(entry.name);
    if (flags && (value & entry.value) != 0) {
      names.append(names.empty() ? "" : "|").append(entry.name);
      value &= ~std::uint64_t{entry.value};
    }
  }
  if (names.empty()) return std::to_string(value);
  return value == 0 ? names : names + "|" + std::to_string(value);
}

namespace {

enum class FieldRole : std::uint8_t { plain, self, peer, added, retired };

template <class T>
[[gnu::noinline]] FieldType describe(const char* name, const char* cpp_type, FieldRole role, Wire list_length) {
  FieldType field{.name = name, .cpp_type = cpp_type, .list_length = list_length, .added = role == FieldRole::added};
  if constexpr (detail::Scalar<T>) field.wire = wire_of<T>();
  if constexpr (std::is_enum_v<T>) {
    field.meaning = Meaning::enumeration;
    field.enumeration = &enumeration_of<T>();
  } else if constexpr (requires { T::space; }) {
    field.meaning = role == FieldRole::self ? Meaning::self : Meaning::id;
    field.space = T::space;
  } else if constexpr (std::is_same_v<T, Ticks>) {
    field.meaning = Meaning::time;
  } else if constexpr (std::is_same_v<T, double>) {
    field.meaning = Meaning::real;
  } else if constexpr (std::is_signed_v<T>) {
    field.meaning = Meaning::signed_number;
  } else if constexpr (std::is_same_v<T, std::string>) {
    field.wire = Wire::text;
    field.meaning = Meaning::text;
  } else if constexpr (std::is_base_of_v<Value, T>) {
    field.wire = std::is_same_v<T, Value> ? Wire::value : Wire::metric_value;
    field.meaning = Meaning::value;
  } else if constexpr (!detail::Scalar<T>) {
    field.wire = std::is_same_v<T, IdMapping> ? Wire::id_mapping : Wire::io_property;
    field.meaning = Meaning::compound;
  }
  if (role == FieldRole::peer) field.meaning = Meaning::peer;
  if (role == FieldRole::retired) field.meaning = Meaning::retired;
  return field;
}

class TypeTable {
 public:
  // NOLINTNEXTLINE(readability-function-size): one statement for each row of the table.
  TypeTable() {
    using std::int64_t, std::uint32_t, std::uint64_t, std::uint8_t;
#define FIELD(Type, name, role, length) add_field(describe<Type>(#name, #Type, FieldRole::role, length));
#define F(Type, name) FIELD(Type, name, plain, Wire::none)
#define SELF(Type, name) FIELD(Type, name, self, Wire::none)
#define ADDED(Type, name) FIELD(Type, name, added, Wire::none)
#define PEER(name) FIELD(uint32_t, name, peer, Wire::none)
#define RETIRED(Type) FIELD(Type, retired, retired, Wire::none)
#define LIST(Count, Type, name) FIELD(Type, name, plain, wire_of<Count>())
#define RECORD(section, code, Struct, name, table, ...)     \
  add_type(Section::section, code, #Struct, #name, #table); \
  __VA_ARGS__
#define EVENT(code, Struct, name, ...) RECORD(event, code, Struct, name, name, __VA_ARGS__)
#define DEFINITION(...) RECORD(definition, __VA_ARGS__)
#define LOCAL(...) RECORD(local_definition, __VA_ARGS__)
#define MARKER(...) RECORD(marker, __VA_ARGS__)
#include "otfmill/detail/record_kinds.def"
#undef MARKER
#undef LOCAL
#undef DEFINITION
#undef EVENT
#undef RECORD
#undef LIST
#undef RETIRED
#undef PEER
#undef ADDED
#undef SELF
#undef F
#undef FIELD
    for (const RecordType& type : types) {
      by_code[static_cast<std::size_t>(type.section)][type.code] = &type;
      if (type.section == Section::definition && type.code >= definition::String::otf2_code) {
        by_code[static_cast<std::size_t>(Section::local_definition)][type.code] = &type;
      }
    }
  }

  std::vector<RecordType> types;
  std::array<std::array<const RecordType*, 256>, 4> by_code{};

 private:
  [[gnu::noinline]] void add_type(Section section, std::uint8_t code, const char* cpp_name, const char* name,
                                  const char* table) {
    types.push_back({section, code, cpp_name, name, table, {}, {}});
  }

  [[gnu::noinline]] void add_field(FieldType field) {
    RecordType& type = types.back();
    field.index = static_cast<std::uint8_t>(type.fields.size());
    type.stored.push_back(field);
    if (field.meaning != Meaning::retired) type.fields.push_back(field);
  }
};

const TypeTable& type_table() {
  // Never destroyed: the recorder still encodes while its process exits.
  static const TypeTable* const table = new TypeTable;
  return *table;
}

}  // namespace

std::span<const RecordType> record_types() { return type_table().types; }

const RecordType* find_record_type(Section section, std::uint8_t code) {
  return type_table().by_code[static_cast<std::size_t>(section)][code];
}

}  // namespace otfmill::format
