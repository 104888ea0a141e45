#include "scan/slices.hpp"

#include <algorithm>

namespace otfmill::scan {
namespace {

/// The last slice of a chunk also takes what is left over.
constexpr std::uint64_t slice_bytes = std::uint64_t{1} << 20;

std::uint64_t slices_in(std::uint64_t bytes) { return std::max<std::uint64_t>(bytes / slice_bytes, 1); }

}  // namespace

SliceGrid::SliceGrid(const trace::Archive& archive, std::uint64_t file_bytes)
    : file_bytes_(file_bytes), chunk_bytes_(archive.anchor().event_chunk_bytes), per_chunk_(slices_in(chunk_bytes_)) {}

std::uint64_t SliceGrid::size() const {
  const std::uint64_t before_last = (format::chunk_count(file_bytes_, chunk_bytes_) - 1) * per_chunk_;
  return before_last + std::min(slices_in(chunk_of(before_last).bytes), per_chunk_);
}

format::ChunkExtent SliceGrid::chunk_of(std::uint64_t slice) const {
  return format::chunk_extent(file_bytes_, chunk_bytes_, slice / per_chunk_);
}

std::size_t SliceGrid::end_of(std::uint64_t slice) const {
  const std::uint64_t bytes = chunk_of(slice).bytes;
  const std::uint64_t so_far = slice % per_chunk_ + 1;
  return so_far < std::min(slices_in(bytes), per_chunk_) ? so_far * slice_bytes : bytes;
}

std::uint64_t SliceGrid::bytes_of(std::uint64_t slice) const {
  return end_of(slice) - slice % per_chunk_ * slice_bytes;
}

void SliceReader::read(std::uint64_t slice, std::size_t most_bytes, format::ChunkReader& reader) {
  if (grid.per_chunk() == 1) return frame(slice, {}, most_bytes, reader);
  const std::uint64_t in_chunk = slice % grid.per_chunk();
  Starts& starts = starts_in(slice / grid.per_chunk());
  std::unique_lock lock(starts.framing);
  // The thread that has the next slice waits for this one's framing, rather than doing it again.
  const std::uint64_t needed = in_chunk + (most_bytes == SIZE_MAX ? 1 : 0);
  while (starts.known.size() <= needed) {
    const std::uint64_t next = starts.known.size() - 1;
    frame(slice - in_chunk + next, starts.known.back(), SIZE_MAX, reader);
    starts.known.push_back(reader.place());
    if (next == in_chunk) return;
  }
  const format::ChunkPlace start = starts.known[in_chunk];
  lock.unlock();
  frame(slice, start, most_bytes, reader);
}

void SliceReader::frame(std::uint64_t slice, const format::ChunkPlace& start, std::size_t most_bytes,
                        format::ChunkReader& reader) const {
  reader.start(archive_.storage(), archive_.paths().events(location_), grid.chunk_of(slice), most_bytes);
  reader.keep_to(start, grid.end_of(slice));
  reader.next();
}

SliceReader::Starts& SliceReader::starts_in(std::uint64_t chunk) {
  const std::lock_guard lock(mutex_);
  return starts_[chunk];
}

}  // namespace otfmill::scan
