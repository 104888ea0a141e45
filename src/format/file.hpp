#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "format/buffer.hpp"

namespace otfmill::format {

/// Throws `FileError` with the path, what was tried, and the system's words for `error_number`.
[[noreturn]] void throw_file_error(const std::string& path, const char* action, int error_number);

struct FileExtent {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

/// An open file, read and written by offset so that threads need not share a position. Throws `FileError`.
/// It is never mapped: threads would queue for the address space, and a file that shrinks would raise SIGBUS.
class File {
 public:
  enum class Mode : std::uint8_t { read, write, replace, scratch };

  /// `write` keeps what the file holds and `replace` drops it. Both create it if need be. `scratch` makes a file
  /// without a name in the folder `path`, which is gone once it is closed, however the process ends.
  File(std::string path, Mode mode);
  /// A part of another file, to be read as a file of its own.
  File(std::string path, const File& whole, FileExtent part);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const;

  /// Fills `bytes` with up to `count` bytes: fewer only at the end of the file.
  void read(std::uint64_t offset, std::size_t count, Bytes& bytes) const;
  void write(std::uint64_t offset, ByteSpan bytes) const;

  /// Call this after writing: network file systems report a full quota only here.
  void close();

 private:
  std::string path_;
  int descriptor_;
  std::optional<FileExtent> part_;
};

/// `TMPDIR`, or else /tmp.
std::string temporary_folder();

void write_file(const std::string& path, ByteSpan bytes);

}  // namespace otfmill::format
