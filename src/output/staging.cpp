#include "output/staging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <tuple>
#include <utility>

#include "format/file.hpp"
#include "otfmill/error.hpp"
#include "output/destination.hpp"

namespace otfmill::output {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view staging_prefix = ".otfmill-partial-";

/// A descriptor that holds the folder's lock, or -1 if another process has it or the file system has no locks.
int lock_folder(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0 || ::flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
  ::close(descriptor);
  return -1;
}

/// A lock may not be seen from another machine, so a folder is abandoned only if this machine made it.
std::string own_prefix() {
  std::string host(256, '\0');
  ::gethostname(host.data(), host.size() - 1);
  return std::string(staging_prefix) + std::to_string(std::hash<std::string>()(host) % 1'000'000) + "-";
}

void remove_abandoned(const std::string& folder, const std::string& prefix) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(prefix)) continue;
    std::error_code ignored;
    // An empty one may be so new that its process has yet to lock it.
    const int lock = fs::is_empty(entry->path(), ignored) ? -1 : lock_folder(entry->path());
    if (lock < 0) continue;
    fs::remove_all(entry->path(), ignored);
    ::close(lock);
  }
}

std::string refuse_standard_output(std::string folder) {
  if (folder == "-") throw UsageError("a folder cannot go to standard output; for one named -, give ./-");
  return folder;
}

bool same_open_file(int one, int other) {
  struct stat first {};
  struct stat second {};
  return ::fstat(one, &first) == 0 && ::fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

constexpr const char* staged_name = "/result";

}  // namespace

void inherit_mode(const std::string& replacement, const std::string& old) {
  struct stat status {};
  if (::stat(old.c_str(), &status) != 0) return;
  // Only root may give a file away, and some file systems have no modes. Neither is worth losing the result for.
  if (::chown(replacement.c_str(), status.st_uid, status.st_gid) != 0)
    std::ignore = ::chown(replacement.c_str(), static_cast<uid_t>(-1), status.st_gid);
  ::chmod(replacement.c_str(), status.st_mode & ALLPERMS);
}

void move_path(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) format::throw_file_error(to, "create", errno);
}

bool make_folders(const std::string& path) {
  std::error_code error;
  const bool created = fs::create_directories(path, error);
  if (error) format::throw_file_error(path, "create the folder", error.value());
  return created;
}

StagingFolder::StagingFolder(std::string folder)
    : parent_(refuse_standard_output(std::move(folder))), created_parent_(make_folders(parent_)) {
  const std::string prefix = own_prefix();
  remove_abandoned(parent_, prefix);
  path_ = fs::path(parent_) / (prefix + "XXXXXX");
  if (::mkdtemp(path_.data()) == nullptr) format::throw_file_error(parent_, "write to the folder", errno);
  lock_ = lock_folder(path_);
}

StagingFolder::~StagingFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  if (lock_ >= 0) ::close(lock_);
  if (created_parent_) ::rmdir(parent_.c_str());
}

StagedFile::StagedFile(std::string path) : path_(std::move(path)) {
  const Destination destination = find_destination(path_);
  target_ = destination.path;
  if (destination.descriptor)
    descriptor_ = ::fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0);
  else if (destination.written_through)
    descriptor_ = ::open(target_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  else
    descriptor_ = open_staged();
  if (descriptor_ < 0) format::throw_file_error(path_, "create", errno);
  is_standard_output_ = same_open_file(descriptor_, STDOUT_FILENO);
}

int StagedFile::open_staged() {
  staging_.emplace(fs::path(target_).parent_path());
  return ::open((staging_->path() + staged_name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

StagedFile::~StagedFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void StagedFile::append(format::ByteSpan bytes) {
  while (!bytes.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (put < 0) format::throw_file_error(path_, "write", errno);
    bytes = bytes.subspan(static_cast<std::size_t>(put));
  }
}

void StagedFile::commit() {
  if (::close(std::exchange(descriptor_, -1)) != 0) format::throw_file_error(path_, "write", errno);
  if (!staging_) return;
  inherit_mode(staging_->path() + staged_name, target_);
  move_path(staging_->path() + staged_name, target_);
  staging_.reset();
}

}  // namespace otfmill::output
