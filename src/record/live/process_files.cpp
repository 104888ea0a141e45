#include "record/live/process_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

#include "record/file_system.hpp"
#include "record/live/clock.hpp"
#include "record/live/system.hpp"
#include "record/liveness.hpp"

namespace otfmill::record {

using format::File;
using format::throw_file_error;

void ProcessFiles::append(const JournalEntry& entry) {
  const std::lock_guard lock(mutex_);
  append_text(entry.line());
}

void ProcessFiles::append_text(const std::string& text) {
  if (closed_) return;
  if (paths_.folder.empty()) {
    early_journal_ += text;
    return;
  }
  check_size_limit(paths_.journal(), journal_bytes_ + text.size());
  const ssize_t written = TEMP_FAILURE_RETRY(::write(journal_, text.data(), text.size()));
  if (written != std::ssize(text)) {
    const int error = written < 0 ? errno : ENOSPC;
    // No line may follow one that is cut short.
    if (is_open()) ::close(std::exchange(journal_, -1));
    throw_file_error(paths_.journal(), "write", error);
  }
  journal_bytes_ += text.size();
  for (const auto& [number, thread] : threads_) thread.tail.header->journal_bytes = journal_bytes_;
}

void ProcessFiles::open(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  const ProcessPaths paths{folder};
  make_folders(folder);
  journal_ = ::open(paths.journal().c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (journal_ < 0) throw_file_error(paths.journal(), "create", errno);
  paths_ = paths;
  lock_journal(journal_);
  append_text(std::exchange(early_journal_, {}));
  for (auto& [number, thread] : threads_) {
    copy_early_chunks(thread);
    save(thread);
  }
  for (auto next = threads_.begin(); next != threads_.end();) {
    const auto entry = next++;
    if (entry->second.tail.header->thread_ended != 0) release(threads_.extract(entry).mapped());
  }
}

Tail ProcessFiles::add_thread() {
  const std::lock_guard lock(mutex_);
  if (closed_) throw_file_error(paths_.journal(), "write", EBADF);
  const Tail tail = Tail::allocate(thread_count_);
  Thread& thread = threads_[thread_count_++] = {.tail = tail};
  if (is_open()) map_or_save(thread);
  append_text(JournalEntry{JournalEntry::Kind::thread}.line());
  return tail;
}

void ProcessFiles::open_full_chunks(Thread& thread) {
  if (!paths_.folder.empty()) {
    thread.full_chunks = std::make_unique<File>(paths_.full_chunks(thread.tail.thread), File::Mode::write);
    return;
  }
  make_folders(directory_);
  const std::string path = directory_ + "/" + std::string(starting_prefix) + host_name() + "-" +
                           std::to_string(::gettid()) + "-" + std::to_string(Clock::now());
  thread.full_chunks = std::make_unique<File>(path, File::Mode::write);
  thread.early_chunks = std::make_unique<File>(path, File::Mode::read);
  ::unlink(path.c_str());
}

void ProcessFiles::copy_early_chunks(Thread& thread) {
  const std::unique_ptr<File> early = std::move(thread.early_chunks);
  if (!early) return;
  open_full_chunks(thread);
  format::Bytes chunk;
  for (std::uint64_t offset = 0, size = early->size(); offset < size; offset += event_chunk_bytes) {
    early->read(offset, event_chunk_bytes, chunk);
    thread.full_chunks->write(offset, chunk);
  }
}

void ProcessFiles::write_chunk(const Tail& tail, std::uint64_t offset) {
  const std::shared_lock lock(mutex_);
  const auto found = threads_.find(tail.thread);
  if (found == threads_.end()) return;
  Thread& thread = found->second;
  if (!thread.full_chunks) open_full_chunks(thread);
  check_size_limit(thread.full_chunks->path(), offset + event_chunk_bytes);
  thread.full_chunks->write(offset, {tail.chunk(), event_chunk_bytes});
}

void ProcessFiles::map_tail(const Tail& tail) {
  const std::lock_guard lock(mutex_);
  if (is_open() && tail.header->unmapped != 0) map_or_save(threads_.at(tail.thread));
}

void ProcessFiles::map_or_save(Thread& thread) {
  can_map_ = can_map_ && thread.tail.map(paths_.tail(thread.tail.thread));
  if (!can_map_) save(thread);
}

void ProcessFiles::save(Thread& thread) { thread.saved_end = thread.tail.save(paths_.tail(thread.tail.thread)); }

bool ProcessFiles::has_unmapped_tails() {
  const std::shared_lock lock(mutex_);
  return std::any_of(threads_.begin(), threads_.end(),
                     [](const auto& entry) { return entry.second.tail.header->unmapped != 0; });
}

void ProcessFiles::save_unmapped_tails() {
  const std::lock_guard lock(mutex_);
  for (auto& [number, thread] : threads_) {
    if (thread.tail.header->unmapped != 0 && thread.tail.end() != thread.saved_end) save(thread);
  }
}

void ProcessFiles::beat() {
  const std::shared_lock lock(mutex_);
  if (is_open()) write_heartbeat(paths_);
}

void ProcessFiles::remove_thread(const Tail& tail) {
  const std::lock_guard lock(mutex_);
  const auto found = threads_.find(tail.thread);
  if (found == threads_.end()) return tail.free();
  tail.header->thread_ended = 1;
  if (!is_open()) return;
  if (tail.header->unmapped != 0) save(found->second);
  release(threads_.extract(found).mapped());
}

/// NFS sends a file's changes to its server when the file is closed.
void ProcessFiles::release(Thread& thread) {
  const std::string path = paths_.tail(thread.tail.thread);
  const auto used = static_cast<off_t>(sizeof(TailHeader) + thread.tail.end() % event_chunk_bytes);
  thread.tail.free();
  if (::truncate(path.c_str(), used) != 0) throw_file_error(path, "write", errno);
  File(path, File::Mode::write).close();
  if (thread.full_chunks) thread.full_chunks->close();
}

void ProcessFiles::close(bool cut_short) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  std::map<std::uint32_t, Thread> threads = std::exchange(threads_, {});
  if (is_open()) ::close(std::exchange(journal_, -1));
  if (paths_.folder.empty()) return;
  // Nothing may fail until every mapped tail is out of its thread's reach.
  std::vector<Thread*> unmapped;
  for (auto& [number, thread] : threads) {
    thread.tail.header->cut_short = cut_short ? 1 : 0;
    if (thread.tail.header->unmapped != 0) {
      unmapped.push_back(&thread);
    } else {
      thread.tail.detach();
    }
  }
  for (Thread* const thread : unmapped) save(*thread);
  for (auto& [number, thread] : threads) {
    File(paths_.tail(number), File::Mode::write).close();
    if (thread.full_chunks) thread.full_chunks->close();
  }
}

void ProcessFiles::discard() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const auto& [number, thread] : std::exchange(threads_, {})) thread.tail.detach();
  if (is_open()) ::close(std::exchange(journal_, -1));
  if (!paths_.folder.empty()) remove_tree(paths_.folder);
}

}  // namespace otfmill::record
