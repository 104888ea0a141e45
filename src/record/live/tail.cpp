#include "record/live/tail.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <tuple>

#include "format/file.hpp"
#include "format/wire.hpp"
#include "record/live/system.hpp"

namespace otfmill::record {
namespace {

constexpr int read_and_write = PROT_READ | PROT_WRITE;

std::size_t bytes_in_use(std::uint64_t end) { return sizeof(TailHeader) + end % event_chunk_bytes; }

}  // namespace

Tail Tail::allocate(std::uint32_t thread) {
  void* const memory = ::mmap(nullptr, tail_file_bytes, read_and_write, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) format::throw_file_error("a thread's events", "hold", errno);
  return {thread, new (memory) TailHeader{.end = format::chunk_header_bytes, .unmapped = 1}};
}

void Tail::free() const { ::munmap(header, tail_file_bytes); }

std::uint64_t Tail::save(const std::string& path) const {
  check_size_limit(path, tail_file_bytes);
  format::Bytes copy;
  std::uint64_t saved_end = 0;
  // The copy is torn if the thread begins another chunk meanwhile, or takes an event back.
  for (bool torn = true; torn;) {
    saved_end = end();
    copy.clear();
    copy.append({reinterpret_cast<const unsigned char*>(header), bytes_in_use(saved_end)});
    const std::uint64_t later_end = end();
    torn = later_end < saved_end || later_end / event_chunk_bytes != saved_end / event_chunk_bytes;
  }
  format::store(copy.data() + offsetof(TailHeader, end), saved_end);
  format::File file(path, format::File::Mode::write);
  file.write(0, copy);
  file.close();
  return saved_end;
}

bool Tail::map(const std::string& path) const {
  check_size_limit(path, tail_file_bytes);
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) format::throw_file_error(path, "create", errno);
  // With its blocks reserved, a full disk cannot turn a store into SIGBUS.
  const int error = ::posix_fallocate(descriptor, 0, tail_file_bytes);
  const bool reserved = error == 0;
  void* const trial =
      reserved ? ::mmap(nullptr, tail_file_bytes, read_and_write, MAP_SHARED, descriptor, 0) : MAP_FAILED;
  if (trial != MAP_FAILED) {
    // It is mapped twice, and not moved, because UCX replaces mremap with one that ignores the new address.
    const std::size_t used = bytes_in_use(end());
    std::memcpy(trial, header, used);
    if (::mmap(header, tail_file_bytes, read_and_write, MAP_SHARED | MAP_FIXED, descriptor, 0) != MAP_FAILED) {
      header->unmapped = 0;
    } else {
      detach();
      std::memcpy(header, trial, used);
    }
    ::munmap(trial, tail_file_bytes);
  }
  ::close(descriptor);
  if (!reserved && error != EOPNOTSUPP && error != EINVAL) format::throw_file_error(path, "write", error);
  return header->unmapped == 0;
}

void Tail::detach() const {
  // It replaces a mapping of the same size, so it needs nothing that could be lacking.
  std::ignore = ::mmap(header, tail_file_bytes, read_and_write, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

}  // namespace otfmill::record
