#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "format/file.hpp"

namespace otfmill::format {

/// The files that were taken out of a packed file. They lie one after another in a scratch file.
struct UnpackedFiles {
  explicit UnpackedFiles(std::string scratch_folder) : scratch(std::move(scratch_folder), File::Mode::scratch) {}

  File scratch;
  /// By path, which treats the packed file as a folder: `run.tar.gz/run/traces.def`.
  std::map<std::string, FileExtent> members;
};

/// Where an archive's files are read from: the file system, or a packed file. Thread-safe. Throws `FileError`.
class Storage {
 public:
  Storage() = default;
  explicit Storage(std::shared_ptr<const UnpackedFiles> unpacked) : unpacked_(std::move(unpacked)) {}

  [[nodiscard]] File open(const std::string& path) const;
  [[nodiscard]] std::optional<std::uint64_t> size_if_present(const std::string& path) const;
  /// The file's first bytes, or all of them.
  [[nodiscard]] Bytes read(const std::string& path, std::uint64_t most = UINT64_MAX) const;

 private:
  std::shared_ptr<const UnpackedFiles> unpacked_;
};

}  // namespace otfmill::format
