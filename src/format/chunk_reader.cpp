#include "format/chunk_reader.hpp"

#include <algorithm>

namespace otfmill::format {

void ChunkReader::start(const Storage& storage, std::string path, ChunkExtent extent, std::size_t portion_bytes) {
  storage_ = &storage;
  path_ = std::move(path);
  extent_ = extent;
  portion_bytes_ = std::max(portion_bytes, 2 * chunk_header_bytes);
  header_ = {};
  bytes_offset_ = 0;
  position_ = {};
  frames_.clear();
  end_ = extent.bytes;
  events_before_ = events_skipped_ = 0;
  fault_.reset();
  ended_ = false;
}

void ChunkReader::keep_to(const ChunkPlace& from, std::size_t end) {
  header_ = from.header;
  position_ = from.position;
  events_before_ = events_skipped_ = from.events_before;
  fault_ = from.fault;
  ended_ = fault_.has_value();
  end_ = end;
}

ChunkPlace ChunkReader::place() const {
  return {header_, {bytes_offset_ + position_.offset, position_.ticks}, events_before_ + frames_.size(), fault_};
}

bool ChunkReader::next() {
  if (ended_) return false;
  events_before_ += frames_.size();
  frames_.clear();
  try {
    // A portion grows until it holds a whole event, or the rest of the chunk.
    for (std::size_t size = portion_bytes_; !frame_portion(size);) size *= 2;
  } catch (const Malformed& malformed) {
    end_with(malformed);
  }
  return true;
}

bool ChunkReader::frame_portion(std::size_t size) {
  bytes_offset_ += std::exchange(position_.offset, 0);
  const std::size_t rest = end_ - bytes_offset_;
  storage_->open(path_).read(extent_.offset + bytes_offset_, std::min(size, rest), portion_);
  const ByteSpan bytes = portion_;
  const bool reaches_end = size >= rest && ends_chunk();
  if (bytes_offset_ == 0) {
    header_ = decode_chunk_header(bytes);
    position_.offset = chunk_header_bytes;
  }
  const std::optional<Malformed> failure = frame_events(bytes, header_.big_endian, position_, frames_);
  if (failure && (reaches_end || !failure->cut_short)) throw Malformed(*failure);
  ended_ = size >= rest;
  if (!reaches_end) return ended_ || frames_.size() > 0;

  check_chunk_end(bytes, position_.offset, extent_.last);
  const bool counts = header_.last_event >= header_.first_event;
  if (counts && events_before_ + frames_.size() < declared_events()) {
    throw Malformed(position_.offset, "a chunk ends with fewer events than its header declares", false);
  }
  return true;
}

void ChunkReader::fail_at(std::size_t event, const Malformed& malformed) {
  frames_.truncate(event);
  end_with(malformed);
}

void ChunkReader::end_with(const Malformed& malformed) {
  fault_ = extent_.fault({bytes_offset_ + malformed.offset, malformed.what(), malformed.cut_short});
  ended_ = true;
}

}  // namespace otfmill::format
