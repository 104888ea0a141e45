#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "format/chunk_writer.hpp"
#include "scan/event_cursor.hpp"

namespace otfmill::jobs {

/// An event that is kept for later, without its time.
struct HeldEvent {
  format::Record record;
  std::vector<AttributeValue> attributes{};
};

/// Writes one location's events. An unwind distance refers to the calling context before it, so it is worked out anew
/// where that one is not the source's.
class EventWriter {
 public:
  EventWriter(const trace::Archive& archive, format::ChunkWriter out)
      : contexts_(archive.calling_contexts()), out_(std::move(out)) {}

  void copy(const scan::EventData& event, Ticks time);
  void skip(const scan::EventData& event);
  /// Writes an event that the source has elsewhere, or not at all.
  void insert(const HeldEvent& event, Ticks time);
  void finish() { out_.finish(); }

  [[nodiscard]] std::uint64_t events() const { return out_.records(); }
  [[nodiscard]] Ticks latest_time() const { return latest_time_; }
  /// By code: how many of the source's events were copied.
  [[nodiscard]] const std::array<std::uint64_t, 256>& copied() const { return copied_; }

 private:
  void write(const format::Record& record, std::span<const AttributeValue> attributes, Ticks time);
  [[nodiscard]] std::uint64_t least_unwind_distance(const format::Record& record) const;

  const trace::CallingContexts& contexts_;
  format::ChunkWriter out_;
  std::array<std::uint64_t, 256> copied_{};
  Ticks latest_time_;
  std::uint32_t previous_context_ = trace::CallingContexts::none;
  bool follows_source_ = true;
};

}  // namespace otfmill::jobs
