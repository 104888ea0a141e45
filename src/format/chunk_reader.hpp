#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "format/chunk.hpp"
#include "format/event_frames.hpp"
#include "format/storage.hpp"

namespace otfmill::format {

/// A place between two events of a chunk, and all that reading on from there needs to know.
struct ChunkPlace {
  ChunkHeader header{};
  FramingPosition position{};
  std::uint64_t events_before = 0;
  std::optional<Fault> fault{};  ///< What has ended the chunk before it.
};

/// Reads and frames one chunk of events: at once, or a portion at a time where thousands are read side by side.
/// The file is open only during a read. The buffers are kept from chunk to chunk.
class ChunkReader {
 public:
  void start(const Storage& storage, std::string path, ChunkExtent extent, std::size_t portion_bytes = SIZE_MAX);
  /// After `start`: reads only the events from this place on that lie wholly before the offset `end`.
  void keep_to(const ChunkPlace& from, std::size_t end);
  /// Where framing has stopped.
  [[nodiscard]] ChunkPlace place() const;

  /// Frames the next portion, which may hold no event. Returns false if the chunk had ended already.
  bool next();

  /// Ends the chunk before this event of the portion, whose fields have turned out to be malformed.
  void fail_at(std::size_t event, const Malformed& malformed);

  [[nodiscard]] const EventFrames& frames() const { return frames_; }
  [[nodiscard]] ByteSpan bytes() const { return portion_; }
  [[nodiscard]] ByteReader reader_at(std::size_t offset) const { return {portion_, offset, header_.big_endian}; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const ChunkExtent& extent() const { return extent_; }
  [[nodiscard]] const ChunkHeader& header() const { return header_; }
  /// The number of the chunk's events that came before this portion.
  [[nodiscard]] std::uint64_t events_before() const { return events_before_; }

  /// The same of the first portion that was read.
  [[nodiscard]] std::uint64_t events_skipped() const { return events_skipped_; }
  /// The position that the header gives to the first event that was read; 0 if it gives none.
  [[nodiscard]] std::uint64_t first_declared() const {
    return header_.first_event == 0 ? 0 : header_.first_event + events_skipped_;
  }
  /// Whether the reading goes up to the end of the chunk, and of the file.
  [[nodiscard]] bool ends_chunk() const { return end_ == extent_.bytes; }
  [[nodiscard]] bool ends_file() const { return ends_chunk() && extent_.last; }

  // These two are final once the last portion is framed.
  [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }
  [[nodiscard]] bool count_matches_header() const {
    return !ends_chunk() || events_before_ + frames_.size() == declared_events();
  }

 private:
  [[nodiscard]] std::uint64_t declared_events() const { return header_.last_event + 1 - header_.first_event; }
  bool frame_portion(std::size_t size);
  void end_with(const Malformed& malformed);

  const Storage* storage_ = nullptr;
  std::string path_;
  ChunkExtent extent_;
  std::size_t portion_bytes_ = 0;
  std::size_t end_ = 0;  ///< In the chunk.
  ChunkHeader header_;
  Bytes portion_;
  std::size_t bytes_offset_ = 0;  ///< In the chunk.
  FramingPosition position_;      ///< In the portion.
  EventFrames frames_;
  std::uint64_t events_before_ = 0;
  std::uint64_t events_skipped_ = 0;
  std::optional<Fault> fault_;
  bool ended_ = true;
};

}  // namespace otfmill::format
