#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "otfmill/record_kinds.hpp"

namespace otfmill {

namespace detail {

struct EventData {
  LocationId location;
  std::uint64_t position = 0;
  Ticks ticks;
  std::int64_t time_ns = 0;
  Record record;
  std::vector<AttributeValue> attributes;
};

}  // namespace detail

/// One event, with global ids and corrected time. It is valid until its loop moves on.
class Event {
 public:
  explicit Event(const detail::EventData& data) : data_(&data) {}

  [[nodiscard]] EventKind kind() const { return EventKind{data_->record.code}; }
  /// Such as "mpi_send".
  [[nodiscard]] std::string_view kind_name() const;
  [[nodiscard]] LocationId location() const { return data_->location; }
  /// In its location, counted from 1.
  [[nodiscard]] std::uint64_t position() const { return data_->position; }
  [[nodiscard]] Ticks ticks() const { return data_->ticks; }
  /// Since the trace's global offset.
  [[nodiscard]] std::int64_t time_ns() const { return data_->time_ns; }
  [[nodiscard]] std::span<const AttributeValue> attributes() const { return data_->attributes; }

  /// The fields, if the event is of that kind: `if (auto send = event.as<event::MpiSend>())`.
  template <class Typed>
  [[nodiscard]] std::optional<Typed> as() const {
    if (!detail::holds<Typed>(data_->record)) return std::nullopt;
    return detail::unpack<Typed>(data_->record);
  }

 private:
  const detail::EventData* data_;
};

}  // namespace otfmill
