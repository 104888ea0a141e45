#include "format/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "format/mapping.hpp"
#include "otfmill/error.hpp"

namespace otfmill::format {
namespace {

std::atomic<bool> may_map_files = true;

}  // namespace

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

void* File::map_if_cached(std::uint64_t offset, std::size_t count) const {
  if (part_) {
    if (offset + count > part_->bytes) return nullptr;
    offset += part_->offset;
  }
  unsigned char last = 0;
  const iovec into{&last, 1};
  if (::preadv2(descriptor_, &into, 1, static_cast<off_t>(offset + count - 1), RWF_NOWAIT) != 1) return nullptr;
  void* const mapping = ::mmap(nullptr, count, PROT_READ, MAP_SHARED, descriptor_, static_cast<off_t>(offset));
  if (mapping == MAP_FAILED) return nullptr;
  // MADV_POPULATE_READ, which older headers lack. It fails where touching the bytes would raise SIGBUS.
  constexpr int populate_read = 22;
  if (::madvise(mapping, count, populate_read) == 0) return mapping;
  ::munmap(mapping, count);
  return nullptr;
}

void stop_mapping_files() { may_map_files = false; }

void FileStretch::load(const File& file, std::uint64_t offset, std::size_t count) {
  constexpr std::size_t smallest_mapped = std::size_t{256} << 10;
  unmap();
  if (count >= smallest_mapped && may_map_files) mapping_ = file.map_if_cached(offset, count);
  if (mapping_ == nullptr) file.read(offset, count, copy_);
  bytes_ = mapping_ != nullptr ? ByteSpan(static_cast<const unsigned char*>(mapping_), count) : ByteSpan(copy_);
}

void FileStretch::unmap() {
  if (mapping_ != nullptr) ::munmap(std::exchange(mapping_, nullptr), bytes_.size());
  bytes_ = {};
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
