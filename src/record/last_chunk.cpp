#include "record/last_chunk.hpp"

#include <unistd.h>

#include <cerrno>
#include <vector>

#include "format/chunk.hpp"
#include "format/event_frames.hpp"
#include "format/file.hpp"
#include "otfmill/error.hpp"

namespace otfmill::record {
namespace {

using format::File;

std::uint64_t events_in_full_chunks(const std::string& path, std::uint64_t bytes) {
  if (bytes == 0) return 0;
  const File file(path, File::Mode::read);
  if (file.size() < bytes) throw DamageError(path + ": the file is truncated");
  format::Bytes header;
  file.read(bytes - event_chunk_bytes, format::chunk_header_bytes, header);
  try {
    return format::decode_chunk_header(header).last_event;
  } catch (const format::Malformed& malformed) {
    throw DamageError(path + ": " + malformed.what());
  }
}

}  // namespace

LastChunk::LastChunk() { bytes_.resize(format::chunk_header_bytes); }

LastChunk::LastChunk(const std::string& tail_path, const std::string& full_chunks_path) {
  const File tail(tail_path, File::Mode::read);
  tail.read(0, sizeof(TailHeader), bytes_);
  if (bytes_.size() < sizeof(TailHeader)) throw DamageError(tail_path + ": the file is truncated");
  const auto header = format::load<TailHeader>(bytes_.data());
  const std::uint64_t used = header.end % event_chunk_bytes;
  if (used < format::chunk_header_bytes) throw DamageError(tail_path + ": its header is corrupt");
  tail.read(sizeof(TailHeader), used, bytes_);
  if (bytes_.size() < used) throw DamageError(tail_path + ": the file is truncated");

  offset_ = header.end - used;
  last_ticks_ = header.flushed_ticks;
  cut_short_ = header.cut_short != 0;
  events_before_ = events_in_full_chunks(full_chunks_path, offset_);
  count_events(tail_path);
}

void LastChunk::count_events(const std::string& tail_path) {
  const std::size_t used = bytes_.size();
  bytes_.push_back(format::code::end_of_file);
  format::FramingPosition position{.offset = format::chunk_header_bytes};
  format::EventFrames frames;
  if (format::frame_events(bytes_, false, position, frames) || position.offset != used)
    throw DamageError(tail_path + ": corrupt at byte " + std::to_string(sizeof(TailHeader) + position.offset));
  bytes_.resize(used);

  events_ = events_before_ + frames.size();
  last_ticks_ = position.ticks.value_or(last_ticks_);
  std::vector<RegionId> open;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (EventKind{frames.codes[i]} == EventKind::enter) open.push_back({frames.operands[i]});
    if (EventKind{frames.codes[i]} == EventKind::leave && !open.empty()) open.pop_back();
  }
  if (!open.empty()) open_region_ = open.back();
}

void LastChunk::write_to(const std::string& path) {
  format::store_chunk_header(bytes_.data(), events_before_ + 1, events_);
  bytes_.push_back(format::code::end_of_file);
  bytes_.push_back(format::code::end_of_buffer);
  File file(path, File::Mode::write);
  file.write(offset_, bytes_);
  file.close();
  // A flush that was under way at the death may have left more.
  if (::truncate(path.c_str(), static_cast<off_t>(offset_ + bytes_.size())) != 0)
    format::throw_file_error(path, "write", errno);
}

}  // namespace otfmill::record
