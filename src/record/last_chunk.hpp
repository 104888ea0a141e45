#pragma once

#include <cstdint>
#include <string>

#include "format/buffer.hpp"
#include "format/encode.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {

/// The end of one thread's event file, taken from its tail file.
class LastChunk {
 public:
  /// Of a location without events.
  LastChunk();
  /// Throws `FileError` or `DamageError`.
  LastChunk(const std::string& tail_path, const std::string& full_chunks_path);

  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] std::uint64_t last_ticks() const { return last_ticks_; }
  [[nodiscard]] bool cut_short() const { return cut_short_; }
  /// The innermost call that begins in this chunk and does not end, if there is one.
  [[nodiscard]] RegionId open_region() const { return open_region_; }

  /// The recorder leaves room in every chunk for a few of these.
  template <class Event>
  void add(std::uint64_t ticks, const Event& event) {
    unsigned char* const room = bytes_.room(format::timestamp_bytes + format::max_event_bytes);
    bytes_.end_at(format::store_event(format::store_timestamp(room, ticks), event));
    last_ticks_ = ticks;
    ++events_;
  }

  /// Completes the file of full chunks as an event file. It can be done again with the same result.
  void write_to(const std::string& path);

 private:
  void count_events(const std::string& tail_path);

  format::Bytes bytes_;
  std::uint64_t offset_ = 0;
  std::uint64_t events_before_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t last_ticks_ = 0;
  bool cut_short_ = false;
  RegionId open_region_;
};

}  // namespace otfmill::record
