#pragma once

// One struct for each kind of record, such as `event::MpiSend` and `definition::Region`, and `EventKind`.
// Their fields are listed in docs/records.md.

#include <cstdint>
#include <string>
#include <vector>

#include "otfmill/detail/record.hpp"
#include "otfmill/ids.hpp"
#include "otfmill/value.hpp"

// The table's short macro names may be the user's too.
#pragma push_macro("EVENT")
#pragma push_macro("DEFINITION")
#pragma push_macro("LOCAL")
#pragma push_macro("MARKER")
#pragma push_macro("F")
#pragma push_macro("SELF")
#pragma push_macro("PEER")
#pragma push_macro("LIST")
#pragma push_macro("ADDED")
#pragma push_macro("RETIRED")
#undef EVENT
#undef DEFINITION
#undef LOCAL
#undef MARKER
#undef F
#undef SELF
#undef PEER
#undef LIST
#undef ADDED
#undef RETIRED

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations.
namespace otfmill {

#define EVENT(code, Struct, name, ...) OTFMILL_RECORD(event, event, code, Struct, __VA_ARGS__)
#define DEFINITION(code, Struct, name, table, ...) OTFMILL_RECORD(definition, definition, code, Struct, __VA_ARGS__)
#define LOCAL(code, Struct, name, table, ...) OTFMILL_RECORD(definition, local_definition, code, Struct, __VA_ARGS__)
#define MARKER(code, Struct, name, table, ...) OTFMILL_RECORD(definition, marker, code, Struct, __VA_ARGS__)
#define SELF(Type, name) F(Type, name)
#define ADDED(Type, name) F(Type, name)
#define PEER(name) F(uint32_t, name)
#define LIST(Count, Type, name) F(std::vector<Type>, name)
#define RETIRED(Type)

#define F(Type, name) Type name{};
#define OTFMILL_RECORD(space, section, code, Struct, ...)                     \
  namespace space {                                                           \
  struct Struct {                                                             \
    __VA_ARGS__                                                               \
    static constexpr detail::Section otf2_section = detail::Section::section; \
    static constexpr std::uint8_t otf2_code = code;                           \
    template <class Self, class Visit>                                        \
    static constexpr void each_field(Self& record, Visit&& visit);            \
  };                                                                          \
  }
#include "otfmill/detail/record_kinds.def"
#undef OTFMILL_RECORD
#undef F

#define F(Type, name) visit(record.name);
#define OTFMILL_RECORD(space, section, code, Struct, ...)                                                   \
  template <class Self, class Visit>                                                                        \
  constexpr void space::Struct::each_field([[maybe_unused]] Self& record, [[maybe_unused]] Visit&& visit) { \
    __VA_ARGS__                                                                                             \
  }
#include "otfmill/detail/record_kinds.def"
#undef OTFMILL_RECORD

#define OTFMILL_RECORD(...)
#undef EVENT
#define EVENT(code, Struct, name, ...) name = code,
/// The kinds of event, with OTF2's codes: `enter`, `leave`, `mpi_send` and so on.
enum class EventKind : std::uint8_t {
#include "otfmill/detail/record_kinds.def"
};
#undef OTFMILL_RECORD

}  // namespace otfmill
// NOLINTEND(bugprone-macro-parentheses)

#pragma pop_macro("RETIRED")
#pragma pop_macro("ADDED")
#pragma pop_macro("LIST")
#pragma pop_macro("PEER")
#pragma pop_macro("SELF")
#pragma pop_macro("F")
#pragma pop_macro("MARKER")
#pragma pop_macro("LOCAL")
#pragma pop_macro("DEFINITION")
#pragma pop_macro("EVENT")
