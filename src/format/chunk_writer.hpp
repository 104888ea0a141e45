#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "format/buffer.hpp"
#include "format/record_types.hpp"

namespace otfmill::format {

/// Writes one file of events, definitions or markers. It holds one chunk, and opens the file only to add a full one.
class ChunkWriter {
 public:
  ChunkWriter(std::string path, std::uint64_t chunk_bytes);

  void write(const Record& definition);
  void write(Ticks time, const Record& event, std::span<const AttributeValue> attributes = {});

  /// Without this the file reads as truncated.
  void finish();

  [[nodiscard]] std::uint64_t records() const { return records_; }

 private:
  void make_room(std::size_t bytes);
  void flush();

  std::string path_;
  std::uint64_t chunk_bytes_;
  Bytes chunk_;
  Bytes encoded_;
  std::uint64_t file_bytes_ = 0;
  std::uint64_t records_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t events_flushed_ = 0;
  Ticks time_;
};

}  // namespace otfmill::format
