#pragma once

// The events of a piece other than Enter, Leave and Metric: for each kind, a column for each field.

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "format/buffer.hpp"
#include "format/record_types.hpp"

namespace otfmill::scan {

/// A set of kinds of event, by code.
struct EventKinds : std::bitset<256> {
  EventKinds() = default;
  EventKinds(std::initializer_list<EventKind> kinds) {
    for (const EventKind kind : kinds) set(static_cast<std::size_t>(kind));
  }

  static EventKinds every() {
    EventKinds kinds;
    kinds.set();
    return kinds;
  }
};

/// The events of one kind, in their order.
struct KindColumns {
  std::span<const std::uint32_t> events;  ///< Indices in the piece.
  const std::uint64_t* cells = nullptr;

  [[nodiscard]] std::size_t size() const { return events.size(); }
  /// The bits of the field with this index in the record table.
  [[nodiscard]] std::span<const std::uint64_t> field(std::size_t index) const {
    return {cells + index * size(), size()};
  }
};

struct OtherEvent {
  std::uint32_t event;  ///< The index in the piece.
  std::uint32_t row;    ///< In the columns of its kind.
  EventKind kind;
};

struct EventColumns {
  /// All that were decoded, in their order.
  format::Buffer<OtherEvent> in_order;
  /// The kinds among them, by code.
  std::vector<EventKind> kinds;
  /// ProgramBegin holds a list, so it is also kept as whole records.
  std::vector<format::Record> program_begins;

  // The storage behind `of`.
  std::array<KindColumns, 256> by_code{};
  std::array<format::Buffer<std::uint32_t>, 256> events;
  format::Buffer<std::uint64_t> cells;

  [[nodiscard]] const KindColumns& of(EventKind kind) const { return by_code[static_cast<std::size_t>(kind)]; }

  [[nodiscard]] bool has_any(std::initializer_list<EventKind> wanted) const {
    return std::any_of(wanted.begin(), wanted.end(), [&](EventKind kind) { return of(kind).size() > 0; });
  }

  /// The fields of an event that is of this kind, and holds no list.
  template <class Typed>
  [[nodiscard]] Typed as(const OtherEvent& other) const {
    const KindColumns& columns = of(other.kind);
    Typed typed;
    std::size_t index = 0;
    Typed::each_field(typed,
                      [&]<class T>(T& field) { field = detail::from_bits<T>(columns.field(index++)[other.row]); });
    return typed;
  }

  std::uint64_t* writable(const std::uint64_t* cell) { return cells.data() + (cell - cells.data()); }

  void clear() {
    for (const EventKind kind : kinds) by_code[static_cast<std::size_t>(kind)] = {};
    kinds.clear();
    in_order.clear();
    program_begins.clear();
  }
};

}  // namespace otfmill::scan
