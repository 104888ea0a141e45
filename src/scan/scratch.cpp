#include "scan/scratch.hpp"

#include <algorithm>

#include "otfmill/error.hpp"

namespace otfmill::scan {

// The other half of the budget is for the scan itself, and for the blocks that are being read or written.
Scratch::Scratch(const ReadOptions& read, unsigned threads)
    : budget_(static_cast<std::int64_t>(read.memory_bytes / 2)),
      working_bytes_(read.memory_bytes / 16 / threads),
      folder_(read.scratch_folder.empty() ? format::temporary_folder() : read.scratch_folder),
      progress_(read.progress) {}

Scratch::Block Scratch::keep(format::ByteSpan bytes) {
  const auto size = static_cast<std::int64_t>(bytes.size());
  if (in_memory_.fetch_add(size) + size <= budget_) {
    const std::shared_ptr<unsigned char[]> copy(new unsigned char[bytes.size()],
                                                [this, size](const unsigned char* gone) {
                                                  delete[] gone;
                                                  in_memory_ -= size;
                                                });
    std::copy(bytes.begin(), bytes.end(), copy.get());
    return {copy, 0, bytes.size()};
  }
  in_memory_ -= size;
  try {
    std::unique_lock lock(mutex_);
    if (!file_) file_.emplace(folder_, format::File::Mode::scratch);
    const std::uint64_t offset = std::exchange(file_bytes_, file_bytes_ + bytes.size());
    lock.unlock();
    file_->write(offset, bytes);
    return {nullptr, offset, bytes.size()};
  } catch (const FileError& error) {
    throw FileError(std::string(error.what()) + "; give --scratch a folder with more room, or give more --memory");
  }
}

format::ByteSpan Scratch::load(const Block& block, format::Bytes& room) {
  if (stopped_) std::rethrow_exception(reason_);
  loaded_ += block.size;
  if (std::this_thread::get_id() == reporter_) report();
  if (block.in_memory) return {block.in_memory.get(), block.size};
  file_->read(block.offset, block.size, room);
  return room;
}

void Scratch::report() {
  if (phase_bytes_ == 0 || !progress_) return;
  try {
    progress_({std::min(loaded_.load(), phase_bytes_), phase_bytes_, 0});
  } catch (...) {
    reason_ = std::current_exception();
    stopped_ = true;
    throw;
  }
}

void Scratch::begin_phase(std::uint64_t bytes) {
  reporter_ = std::this_thread::get_id();
  phase_bytes_ = bytes;
  loaded_ = 0;
}

}  // namespace otfmill::scan
