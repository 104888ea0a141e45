#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/id_index.hpp"
#include "format/record_types.hpp"

namespace otfmill::trace {

/// An archive's global definitions and markers, as they are in its files.
class Definitions {
 public:
  /// Returns false if the record's id was defined before. The later definition holds.
  bool add(const format::Record& record);

  /// In file order.
  [[nodiscard]] const std::vector<format::Record>& records() const { return records_; }

  [[nodiscard]] const format::Record* find(IdSpace space, std::uint64_t id) const {
    const std::uint32_t index = by_id_[static_cast<std::size_t>(space)][id];
    return index == base::IdIndex<>::absent ? nullptr : &records_[index];
  }

  /// Whether the id has a definition, or is the one that stands for "undefined".
  [[nodiscard]] bool resolves(IdSpace space, std::uint64_t id) const {
    return find(space, id) != nullptr || id == format::undefined_id(space);
  }

  template <class Typed, class AnyId>
  [[nodiscard]] std::optional<Typed> find(AnyId id) const {
    const format::Record* record = find(AnyId::space, id.value);
    if (record == nullptr || !detail::holds<Typed>(*record)) return std::nullopt;
    return detail::unpack<Typed>(*record);
  }

  template <class Typed>
  [[nodiscard]] std::vector<Typed> all() const {
    std::vector<Typed> typed;
    for (const format::Record& record : records_) {
      if (detail::holds<Typed>(record)) typed.push_back(detail::unpack<Typed>(record));
    }
    return typed;
  }

  /// Whether a later record defines the same id.
  [[nodiscard]] bool is_replaced(const format::Record& record) const;

  /// Empty for "undefined", and a placeholder for an id without a definition.
  [[nodiscard]] std::string text(StringId id) const { return name(IdSpace::string, id.value); }
  /// The same for a definition of any kind; empty if that kind has no name.
  [[nodiscard]] std::string name(IdSpace space, std::uint64_t id) const;

 private:
  std::vector<format::Record> records_;
  std::array<base::IdIndex<>, format::id_space_count> by_id_;
};

/// Such as "<undefined region 7>".
std::string placeholder_name(IdSpace space, std::uint64_t id);

}  // namespace otfmill::trace
