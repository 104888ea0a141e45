#pragma once

// What a thread holds of a piece is many times the size of its bytes. So a large chunk is cut into slices, and the scan
// counts and treats each slice as a chunk. A slice has the events that end in its stretch of the bytes.

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "format/chunk_reader.hpp"
#include "trace/archive.hpp"

namespace otfmill::scan {

/// Numbers the slices of one file of events.
class SliceGrid {
 public:
  SliceGrid(const trace::Archive& archive, std::uint64_t file_bytes);

  [[nodiscard]] std::uint64_t size() const;
  /// In each of OTF2's chunks but the last. It is 1 unless those are large.
  [[nodiscard]] std::uint64_t per_chunk() const { return per_chunk_; }
  /// Of the chunk that holds the slice.
  [[nodiscard]] format::ChunkExtent chunk_of(std::uint64_t slice) const;
  /// The offset in that chunk at which its stretch ends.
  [[nodiscard]] std::size_t end_of(std::uint64_t slice) const;
  [[nodiscard]] std::uint64_t bytes_of(std::uint64_t slice) const;

 private:
  std::uint64_t file_bytes_;
  std::uint64_t chunk_bytes_;
  std::uint64_t per_chunk_;
};

/// Reads the slices of one file, in any order and on any thread. Where a slice's first event is, only framing the slice
/// before tells; that is remembered.
class SliceReader {
 public:
  SliceReader(const trace::Archive& archive, LocationId location, std::uint64_t file_bytes)
      : grid(archive, file_bytes), archive_(archive), location_(location) {}

  /// Leaves in `reader` the slice's events, or only those in about its first `most_bytes`. After a fault in framing,
  /// the chunk's later slices have that fault and no events.
  void read(std::uint64_t slice, std::size_t most_bytes, format::ChunkReader& reader);

  const SliceGrid grid;

 private:
  struct Starts {
    std::mutex framing;
    std::vector<format::ChunkPlace> known{format::ChunkPlace{}};
  };

  void frame(std::uint64_t slice, const format::ChunkPlace& start, std::size_t most_bytes,
             format::ChunkReader& reader) const;
  Starts& starts_in(std::uint64_t chunk);

  const trace::Archive& archive_;
  LocationId location_;
  std::mutex mutex_;
  std::map<std::uint64_t, Starts> starts_;  ///< By chunk.
};

}  // namespace otfmill::scan
