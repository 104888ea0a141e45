#include "output/staging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "format/file.hpp"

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

}  // namespace

void move_path(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) format::throw_file_error(to, "create", errno);
}

bool make_folders(const std::string& path) {
  std::error_code error;
  const bool created = fs::create_directories(path, error);
  if (error) format::throw_file_error(path, "create the folder", error.value());
  return created;
}

StagingFolder::StagingFolder(std::string folder) : parent_(std::move(folder)), created_parent_(make_folders(parent_)) {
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
  std::error_code error;
  if (fs::exists(path_, error) && !fs::is_regular_file(path_, error)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = fs::weakly_canonical(path_, error);
    if (error) format::throw_file_error(path_, "create", error.value());
    const auto unique = std::chrono::steady_clock::now().time_since_epoch().count();
    staged_ = fs::path(target_).replace_filename(std::string(staging_prefix) + std::to_string(::getpid()) + "." +
                                                 std::to_string(unique));
    descriptor_ = ::open(staged_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) format::throw_file_error(path_, "create", errno);
}

StagedFile::~StagedFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!staged_.empty()) ::unlink(staged_.c_str());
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
  if (!staged_.empty()) move_path(staged_, target_);
  staged_.clear();
}

}  // namespace otfmill::output
