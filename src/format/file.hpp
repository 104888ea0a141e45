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

  /// Null unless these bytes are in the page cache and can be mapped. The caller unmaps them.
  [[nodiscard]] void* map_if_cached(std::uint64_t offset, std::size_t count) const;

  /// Call this after writing: network file systems report a full quota only here.
  void close();

 private:
  std::string path_;
  int descriptor_;
  std::optional<FileExtent> part_;
};

/// A stretch of a file. One that is large and cached is mapped, because copying it would take longer than decoding it.
/// Any other is read, which suits network file systems, and reports a failing disk as an error.
class FileStretch {
 public:
  FileStretch() = default;
  FileStretch(const FileStretch&) = delete;
  FileStretch& operator=(const FileStretch&) = delete;
  ~FileStretch() { unmap(); }

  /// Takes up to `count` bytes: fewer only at the end of the file.
  void load(const File& file, std::uint64_t offset, std::size_t count);
  [[nodiscard]] ByteSpan bytes() const { return bytes_; }

 private:
  void unmap();

  ByteSpan bytes_;
  void* mapping_ = nullptr;
  Bytes copy_;
};

/// `TMPDIR`, or else /tmp.
std::string temporary_folder();

void write_file(const std::string& path, ByteSpan bytes);

}  // namespace otfmill::format
