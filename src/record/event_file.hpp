#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "format/buffer.hpp"
#include "format/encode.hpp"
#include "record/journal.hpp"
#include "record/unfinished.hpp"
#include "record/whole_events.hpp"

namespace otfmill::record {

/// Makes one thread's event file from its full chunks and its tail. If they are damaged, it takes the events before
/// the damage. The full chunks are read only if there is a sign of damage. Throws `FileError`.
class EventFile {
 public:
  /// Of a location without events.
  explicit EventFile(std::string path);
  EventFile(std::string path, const ProcessPaths& process, std::uint32_t thread, const Journal& journal);

  [[nodiscard]] std::uint64_t events() const { return events_before_ + last_.count; }
  [[nodiscard]] const WholeEvents& last_events() const { return last_; }
  /// The file and the cause, if events are lost.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  /// Whether the thread went on after these events.
  [[nodiscard]] bool cut_short() const { return !damage_.empty() || tail_->cut_short != 0; }
  [[nodiscard]] bool tail_is_copy() const { return tail_ && tail_->unmapped != 0; }
  [[nodiscard]] bool thread_ended() const { return tail_ && tail_->thread_ended != 0; }

  /// The recorder leaves room in every chunk for a few of these.
  template <class Event>
  void add(std::uint64_t ticks, const Event& event) {
    unsigned char* const room = last_chunk_.room(format::timestamp_bytes + format::max_event_bytes);
    last_chunk_.end_at(format::store_event(format::store_timestamp(room, ticks), event));
    ++last_.count;
  }

  /// It can be done again with the same result.
  void write();

 private:
  void read_tail(const std::string& tail_path, format::Bytes& chunk);
  void skip_full_chunks();
  /// Returns false if one is damaged, which is then the last chunk.
  bool check_full_chunks(const Journal& journal);
  void end_with(const format::Bytes& chunk, const Journal& journal);
  void note_damage(const std::string& path, std::uint64_t chunk_offset, bool truncated);
  void place_full_chunks() const;

  std::string path_;
  std::string full_chunks_path_;
  std::string journal_path_;
  std::optional<TailHeader> tail_;
  std::uint64_t full_bytes_ = 0;
  std::uint64_t events_before_ = 0;
  format::Bytes last_chunk_;
  WholeEvents last_;
  std::string damage_;
};

}  // namespace otfmill::record
