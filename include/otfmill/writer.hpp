#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "otfmill/error.hpp"
#include "otfmill/record_kinds.hpp"

namespace otfmill {

struct WriterOptions {
  /// Names the tool that writes the trace.
  std::string producer = "otfmill";
  /// Replace the archive that the folder holds.
  bool force = false;
};

/// Writes the OTF2 archive FOLDER/traces.otf2, which appears only at `finish`. Ids are global, and are the caller's to
/// choose. One thread at a time may use it.
class Writer {
 public:
  explicit Writer(const std::string& folder, const WriterOptions& options = {});
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;
  /// Without `finish`, this removes what was written.
  ~Writer();

  /// Defines a string under a free id, or gives the id that this call chose for the same text before.
  StringId string(std::string_view text);

  /// Adds a global definition or a marker. Other readers want each after those that it refers to. A location's
  /// `number_of_events` is filled in.
  template <class Definition>
  void define(const Definition& definition) {
    static_assert(Definition::otf2_section == detail::Section::definition ||
                  Definition::otf2_section == detail::Section::marker);
    define_record(detail::pack(definition));
  }

  /// Adds an event. Throws `UsageError` if it is earlier than the location's last.
  template <class Typed>
  void write(LocationId location, Ticks time, const Typed& event, std::span<const AttributeValue> attributes = {}) {
    static_assert(Typed::otf2_section == detail::Section::event);
    write_record(location, time, detail::pack(event), attributes);
  }

  /// Throws `UsageError` if the clock, or a location that has events, is not defined.
  void finish();

 private:
  void define_record(detail::Record record);
  void write_record(LocationId location, Ticks time, const detail::Record& record,
                    std::span<const AttributeValue> attributes);

  class State;
  State& state();
  std::unique_ptr<State> state_;
};

}  // namespace otfmill
