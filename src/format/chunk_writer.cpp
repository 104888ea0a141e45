#include "format/chunk_writer.hpp"

#include "format/encode.hpp"
#include "format/file.hpp"
#include "otfmill/error.hpp"

namespace otfmill::format {

ChunkWriter::ChunkWriter(std::string path, std::uint64_t chunk_bytes)
    : path_(std::move(path)), chunk_bytes_(chunk_bytes) {
  chunk_.resize(chunk_header_bytes);
}

void ChunkWriter::write(const Record& definition) {
  encoded_.clear();
  encode_record(definition, encoded_);
  make_room(encoded_.size());
  chunk_.append(encoded_);
  ++records_;
}

void ChunkWriter::write(Ticks time, const Record& event, std::span<const AttributeValue> attributes) {
  encoded_.clear();
  encode_attribute_list(attributes, encoded_);
  encode_record(event, encoded_);
  make_room(timestamp_bytes + encoded_.size());
  // Every chunk starts with a timestamp, so that it decodes alone.
  if (time != time_ || events_ == events_flushed_) store_timestamp(chunk_.extend(timestamp_bytes), time.value);
  time_ = time;
  chunk_.append(encoded_);
  ++records_;
  ++events_;
}

void ChunkWriter::finish() {
  chunk_.push_back(code::end_of_file);
  chunk_.push_back(code::end_of_buffer);
  flush();
  chunk_ = {};
}

void ChunkWriter::make_room(std::size_t bytes) {
  constexpr std::size_t end_marks = 2;
  if (chunk_header_bytes + bytes + end_marks > chunk_bytes_) {
    throw LimitError(path_ + ": a record of " + std::to_string(bytes) + " bytes does not fit in a chunk of " +
                     std::to_string(chunk_bytes_));
  }
  if (chunk_.size() + bytes + end_marks <= chunk_bytes_) return;
  chunk_.append(chunk_bytes_ - chunk_.size(), code::end_of_chunk);
  flush();
}

void ChunkWriter::flush() {
  store_chunk_header(chunk_.data(), events_flushed_ + 1, events_);
  File file(path_, file_bytes_ == 0 ? File::Mode::replace : File::Mode::write);
  file.write(file_bytes_, chunk_);
  file.close();
  file_bytes_ += chunk_.size();
  events_flushed_ = events_;
  chunk_.resize(chunk_header_bytes);
}

}  // namespace otfmill::format
