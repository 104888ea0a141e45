#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "scan/piece.hpp"
#include "trace/definitions.hpp"

namespace otfmill::match {

/// The ids that have one name. An archive that was merged from several may have more than one.
template <class AnyId>
struct NamedIds {
  NamedIds(const trace::Definitions& definitions, std::string_view name) {
    using Typed = std::conditional_t<std::is_same_v<AnyId, ParameterId>, definition::Parameter, definition::Attribute>;
    definitions.each(format::type_of<Typed>(), [&](const format::Record& record, bool /*replaced*/) {
      if (definitions.text(detail::unpack<Typed>(record).name) == name)
        ids.push_back({static_cast<std::uint32_t>(record.fields[0])});
    });
  }

  [[nodiscard]] bool has(AnyId id) const { return std::find(ids.begin(), ids.end(), id) != ids.end(); }

  std::vector<AnyId> ids;
};

/// The bits of an event's attribute of this name.
inline std::optional<std::uint64_t> find_attribute(const scan::Piece& piece, std::uint32_t event,
                                                   const NamedIds<AttributeId>& name) {
  auto entry = std::ranges::lower_bound(piece.attributes, event, {}, &scan::EventAttribute::event);
  for (; entry != piece.attributes.end() && entry->event == event; ++entry) {
    if (name.has(entry->entry.attribute)) return entry->entry.value.bits;
  }
  return std::nullopt;
}

}  // namespace otfmill::match
