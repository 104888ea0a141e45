#include "record/event_file.hpp"

#include <unistd.h>

#include <cerrno>

#include "format/chunk.hpp"
#include "format/file.hpp"
#include "record/file_system.hpp"

namespace otfmill::record {
namespace {

using format::File;

std::uint64_t size_if_there(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error && error != std::errc::no_such_file_or_directory) format::throw_file_error(path, "read", error.value());
  return error ? 0 : size;
}

/// The number of the chunk's last event, or 0 if its header is damaged.
std::uint64_t last_event_of(format::ByteSpan chunk) {
  try {
    return format::decode_chunk_header(chunk).last_event;
  } catch (const format::Malformed&) {
    return 0;
  }
}

}  // namespace

EventFile::EventFile(std::string path) : path_(std::move(path)), tail_(TailHeader{}) {
  last_chunk_.resize(format::chunk_header_bytes);
}

EventFile::EventFile(std::string path, const ProcessPaths& process, std::uint32_t thread, const Journal& journal)
    : path_(std::move(path)), full_chunks_path_(process.full_chunks(thread)), journal_path_(process.journal()) {
  // An earlier attempt may have moved them.
  if (!exists(full_chunks_path_)) full_chunks_path_ = path_;
  const std::string tail_path = process.tail(thread);
  format::Bytes tail_chunk;
  read_tail(tail_path, tail_chunk);

  const bool journal_is_whole = tail_ && tail_->journal_bytes != 0 && tail_->journal_bytes <= journal.whole_bytes;
  if (journal_is_whole) skip_full_chunks();
  if (events_before_ == 0 && !check_full_chunks(journal)) return;

  end_with(tail_chunk, journal);
  if (!tail_) {
    damage_ = tail_path + ": the file is missing, truncated or corrupt in its header";
  } else if (const std::uint64_t used = tail_->end % event_chunk_bytes; last_.end < used) {
    note_damage(tail_path, sizeof(TailHeader), tail_chunk.size() < used);
  }
}

void EventFile::read_tail(const std::string& tail_path, format::Bytes& chunk) {
  if (size_if_there(tail_path) < sizeof(TailHeader)) return;
  const File file(tail_path, File::Mode::read);
  format::Bytes bytes;
  file.read(0, sizeof(TailHeader), bytes);
  const auto header = format::load<TailHeader>(bytes.data());
  if (header.end % event_chunk_bytes < format::chunk_header_bytes) return;
  tail_ = header;
  file.read(sizeof(TailHeader), header.end % event_chunk_bytes, chunk);
}

/// Does nothing unless they seem whole.
void EventFile::skip_full_chunks() {
  const std::uint64_t bytes = tail_->end - tail_->end % event_chunk_bytes;
  if (bytes == 0 || size_if_there(full_chunks_path_) < bytes) return;
  format::Bytes header;
  File(full_chunks_path_, File::Mode::read).read(bytes - event_chunk_bytes, format::chunk_header_bytes, header);
  events_before_ = last_event_of(header);
  if (events_before_ == 0) return;
  full_bytes_ = bytes;
  last_.last_ticks = tail_->flushed_ticks;
}

bool EventFile::check_full_chunks(const Journal& journal) {
  const std::uint64_t bytes = tail_ ? tail_->end - tail_->end % event_chunk_bytes : size_if_there(full_chunks_path_);
  std::optional<File> file;
  if (bytes > 0 && exists(full_chunks_path_)) file.emplace(full_chunks_path_, File::Mode::read);
  for (format::Bytes chunk; full_bytes_ < bytes; full_bytes_ += event_chunk_bytes) {
    if (file) file->read(full_bytes_, event_chunk_bytes, chunk);
    end_with(chunk, journal);
    const bool truncated = chunk.size() < event_chunk_bytes;
    if (truncated || last_.count == 0 || last_event_of(chunk) != events()) {
      note_damage(full_chunks_path_, full_bytes_, truncated);
      return false;
    }
    events_before_ = events();
  }
  return true;
}

void EventFile::end_with(const format::Bytes& chunk, const Journal& journal) {
  last_ = WholeEvents(chunk, journal, last_.last_ticks);
  last_chunk_ = chunk;
  last_chunk_.resize(last_.end);
}

void EventFile::note_damage(const std::string& path, std::uint64_t chunk_offset, bool truncated) {
  if (last_.lacks_definition) {
    damage_ = journal_path_ + ": the journal is truncated";
  } else if (truncated) {
    damage_ = path + ": the file is truncated";
  } else {
    damage_ = path + ": corrupt at byte " + std::to_string(chunk_offset + last_.end);
  }
}

void EventFile::place_full_chunks() const {
  if (full_chunks_path_ == path_ || full_chunks_path_.empty()) return;
  ::unlink(path_.c_str());
  if (!damage_.empty()) {
    // A copy, since the file is about to be cut and the original is kept.
    std::error_code error;
    std::filesystem::copy_file(full_chunks_path_, path_, error);
    if (error) format::throw_file_error(path_, "create", error.value());
  } else if (::link(full_chunks_path_.c_str(), path_.c_str()) != 0) {
    // The second choice, because Lustre does one move between folders at a time in the whole file system.
    move_file(full_chunks_path_, path_);
  }
}

void EventFile::write() {
  place_full_chunks();
  format::store_chunk_header(last_chunk_.data(), events_before_ + 1, events());
  last_chunk_.push_back(format::code::end_of_file);
  last_chunk_.push_back(format::code::end_of_buffer);
  File file(path_, File::Mode::write);
  file.write(full_bytes_, last_chunk_);
  const std::uint64_t bytes = full_bytes_ + last_chunk_.size();
  const bool too_long = file.size() > bytes;
  file.close();
  if (too_long && ::truncate(path_.c_str(), static_cast<off_t>(bytes)) != 0)
    format::throw_file_error(path_, "write", errno);
}

}  // namespace otfmill::record
