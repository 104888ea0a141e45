#include "record/output_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "format/file.hpp"
#include "otfmill/error.hpp"

namespace otfmill::record {
namespace {

namespace fs = std::filesystem;

void check(const std::error_code& error, const std::string& path, const char* action) {
  if (error) format::throw_file_error(path, action, error.value());
}

std::vector<fs::path> entries_of(const std::string& folder) {
  std::vector<fs::path> entries;
  if (!exists(folder)) return entries;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) entries.push_back(entry.path());
  check(error, folder, "list");
  return entries;
}

bool is_number(const std::string& name) {
  return !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
}

/// The anchor is first, so that a trace that is half removed does not pass for a whole one.
std::vector<std::string> parts_of_trace(const RecordingPaths& paths) {
  const format::ArchivePaths archive = paths.archive();
  std::vector<std::string> parts = {archive.anchor(), archive.definitions(), archive.markers(), paths.unfinished()};
  for (const fs::path& file : entries_of(archive.stem)) {
    if (is_number(file.stem()) && (file.extension() == ".evt" || file.extension() == ".def")) parts.push_back(file);
  }
  return parts;
}

bool is_locked(const std::string& journal) {
  const int descriptor = ::open(journal.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const bool locked = ::fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  ::close(descriptor);
  return locked;
}

}  // namespace

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  check(error, path, "find");
  return absolute;
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  check(error, path, "create");
}

void remove_tree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  check(error, path, "remove");
}

std::vector<std::string> process_folders(const RecordingPaths& paths) {
  std::vector<std::string> folders;
  for (const fs::path& entry : entries_of(paths.unfinished())) {
    if (is_number(entry.filename())) folders.push_back(entry);
  }
  return folders;
}

void lock_journal(int descriptor) {
  // Some parallel file systems have no locks. That costs only the check below.
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  ::fcntl(descriptor, F_SETLK, &lock);
}

void refuse_if_running(const RecordingPaths& paths) {
  // A launcher may return a moment before the ranks that it has killed are gone.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  for (const std::string& folder : process_folders(paths)) {
    while (is_locked(ProcessPaths{folder}.journal())) {
      if (std::chrono::steady_clock::now() > deadline)
        throw FileError(folder + ": this rank is still running; end the job first");
      ::usleep(10'000);
    }
  }
}

void check_replaceable(const RecordingPaths& paths, bool force) {
  refuse_if_running(paths);
  if (force) return;
  if (exists(paths.unfinished())) {
    throw FileError(paths.directory +
                    ": it holds an unfinished recording; save that with `otfmill recover`, or replace it with --force");
  }
  for (const std::string& part : parts_of_trace(paths)) {
    if (exists(part)) throw FileError(part + ": there is a trace here already; --force replaces it");
  }
}

void begin_unfinished(const RecordingPaths& paths, bool force) {
  check_replaceable(paths, force);
  for (const std::string& part : parts_of_trace(paths)) remove_tree(part);
  make_folders(paths.unfinished());
  format::write_file(paths.warning_token(), {});
}

}  // namespace otfmill::record
