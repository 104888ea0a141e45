#include "record/live/process_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <tuple>

#include "format/file.hpp"
#include "format/wire.hpp"
#include "record/live/clock.hpp"
#include "record/live/system.hpp"
#include "record/output_folder.hpp"

namespace otfmill::record {
namespace {

using format::File;
using format::throw_file_error;

/// Beyond `ulimit -f` a write would not fail, but end the program with a signal.
void check_size_limit(const std::string& path, std::uint64_t bytes) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) throw_file_error(path, "write", EFBIG);
}

int create_file(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_file_error(path, "create", errno);
  return descriptor;
}

TailHeader* map_new_tail(const std::string& path) {
  check_size_limit(path, tail_file_bytes);
  const int descriptor = create_file(path);
  // With its blocks reserved, a full disk cannot turn a store into SIGBUS.
  int error = ::posix_fallocate(descriptor, 0, tail_file_bytes);
  void* const memory = ::mmap(nullptr, tail_file_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (error == 0 && memory == MAP_FAILED) error = errno;
  ::close(descriptor);
  if (error != 0) throw_file_error(path, "write", error);
  return new (memory) TailHeader{.end = format::chunk_header_bytes};
}

}  // namespace

void Tail::detach() const {
  // It replaces a mapping of the same size, so it needs nothing that could be lacking.
  std::ignore = ::mmap(header, tail_file_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

ProcessFiles::ProcessFiles(const std::string& directory)
    : paths_{directory + "/.starting-" + host_name() + "-" + std::to_string(::getpid()) + "-" +
             std::to_string(Clock::now())} {
  make_folders(paths_.folder);
  journal_ = create_file(paths_.journal());
  lock_journal(journal_);
}

void ProcessFiles::append(const JournalEntry& entry) {
  const std::lock_guard lock(mutex_);
  append_line(entry.line());
}

void ProcessFiles::append_line(const std::string& line) {
  if (journal_ < 0) return;
  check_size_limit(paths_.journal(), journal_bytes_ + line.size());
  const ssize_t written = TEMP_FAILURE_RETRY(::write(journal_, line.data(), line.size()));
  if (written != std::ssize(line)) {
    const int error = written < 0 ? errno : ENOSPC;
    // No line may follow one that is cut short.
    ::close(std::exchange(journal_, -1));
    throw_file_error(paths_.journal(), "write", error);
  }
  journal_bytes_ += line.size();
}

void ProcessFiles::move_to(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  if (std::rename(paths_.folder.c_str(), folder.c_str()) != 0) throw_file_error(folder, "create", errno);
  paths_.folder = folder;
}

Tail ProcessFiles::add_thread() {
  const std::lock_guard lock(mutex_);
  if (journal_ < 0) throw_file_error(paths_.journal(), "write", EBADF);
  const Tail tail{threads_, map_new_tail(paths_.tail(threads_))};
  append_line(JournalEntry{JournalEntry::Kind::thread}.line());
  live_tails_[threads_++] = tail;
  return tail;
}

void ProcessFiles::write_chunk(const Tail& tail, std::uint64_t offset) {
  const std::shared_lock lock(mutex_);
  if (!live_tails_.contains(tail.thread)) return;
  File file(paths_.full_chunks(tail.thread), File::Mode::write);
  check_size_limit(file.path(), offset + event_chunk_bytes);
  file.write(offset, {tail.chunk(), event_chunk_bytes});
  file.close();
}

void ProcessFiles::remove_thread(const Tail& tail) {
  const std::lock_guard lock(mutex_);
  const auto used = static_cast<off_t>(sizeof(TailHeader) + tail.header->end % event_chunk_bytes);
  ::munmap(tail.header, tail_file_bytes);
  if (live_tails_.erase(tail.thread) == 0) return;
  const std::string path = paths_.tail(tail.thread);
  if (::truncate(path.c_str(), used) != 0) throw_file_error(path, "write", errno);
  publish(tail);
}

/// NFS sends a file's changes to its server when the file is closed.
void ProcessFiles::publish(const Tail& tail) const { File(paths_.tail(tail.thread), File::Mode::write).close(); }

void ProcessFiles::close(bool cut_short) {
  const std::lock_guard lock(mutex_);
  const std::map<std::uint32_t, Tail> tails = std::exchange(live_tails_, {});
  for (const auto& [thread, tail] : tails) {
    tail.header->cut_short = cut_short ? 1 : 0;
    tail.detach();
  }
  if (journal_ >= 0) ::close(std::exchange(journal_, -1));
  for (const auto& [thread, tail] : tails) publish(tail);
}

void ProcessFiles::discard() {
  close(false);
  remove_tree(paths_.folder);
}

}  // namespace otfmill::record
