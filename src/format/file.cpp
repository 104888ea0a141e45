#include "format/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "otfmill/error.hpp"

namespace otfmill::format {

void throw_file_error(const std::string& path, const char* action, int error_number) {
  throw FileError(path + ": cannot " + action + ": " + std::generic_category().message(error_number));
}

File::File(std::string path, Mode mode) : path_(std::move(path)) {
  if (mode == Mode::scratch) {
    path_ += "/otfmill-XXXXXX";
    descriptor_ = ::mkostemp(path_.data(), O_CLOEXEC);
    if (descriptor_ < 0) throw_file_error(path_, "create a temporary file", errno);
    ::unlink(path_.c_str());
    return;
  }
  // O_NONBLOCK keeps a named pipe from holding the open for ever.
  const int access = mode == Mode::read ? O_RDONLY | O_NONBLOCK : O_WRONLY | O_CREAT;
  descriptor_ = ::open(path_.c_str(), access | O_CLOEXEC | (mode == Mode::replace ? O_TRUNC : 0), 0666);
  if (descriptor_ < 0) throw_file_error(path_, mode == Mode::read ? "open" : "create", errno);
}

File::File(std::string path, const File& whole, FileExtent part)
    : path_(std::move(path)), descriptor_(::fcntl(whole.descriptor_, F_DUPFD_CLOEXEC, 0)), part_(part) {
  if (descriptor_ < 0) throw_file_error(path_, "open", errno);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  if (part_) return part_->bytes;
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) throw_file_error(path_, "read", errno);
  return static_cast<std::uint64_t>(status.st_size);
}

void File::read(std::uint64_t offset, std::size_t count, Bytes& bytes) const {
  if (part_) {
    count = std::min(count, part_->bytes - std::min(offset, part_->bytes));
    offset += part_->offset;
  }
  bytes.clear();
  bytes.resize(count);
  std::size_t done = 0;
  while (done < count) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(::pread(descriptor_, &bytes[done], count - done, static_cast<off_t>(offset + done)));
    if (got < 0) throw_file_error(path_, "read", errno);
    if (got == 0) break;
    done += static_cast<std::size_t>(got);
  }
  bytes.resize(done);
}

void File::write(std::uint64_t offset, ByteSpan bytes) const {
  while (!bytes.empty()) {
    const ssize_t put =
        TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (put < 0) throw_file_error(path_, "write", errno);
    offset += static_cast<std::uint64_t>(put);
    bytes = bytes.subspan(static_cast<std::size_t>(put));
  }
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_file_error(path_, "write", errno);
}

std::string temporary_folder() {
  const char* const folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): we never change it.
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

void write_file(const std::string& path, ByteSpan bytes) {
  File file(path, File::Mode::replace);
  file.write(0, bytes);
  file.close();
}

}  // namespace otfmill::format
