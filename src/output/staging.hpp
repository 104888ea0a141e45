#pragma once

// Output is whole or absent: it is written under a hidden name, and gets its own by a rename.

#include <optional>
#include <string>
#include <string_view>

#include "format/buffer.hpp"

namespace otfmill::output {

/// A hidden folder inside the output folder, removed with all that it still holds when this is destroyed. Making
/// one also removes those that killed processes left there.
class StagingFolder {
 public:
  /// Creates `folder` if need be, and removes it again if it is empty in the end.
  explicit StagingFolder(std::string folder);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The output folder.
  [[nodiscard]] const std::string& parent() const { return parent_; }
  /// Leaves the output folder in place even if it is empty.
  void keep_parent() { created_parent_ = false; }

 private:
  std::string parent_;
  std::string path_;
  bool created_parent_;
  int lock_ = -1;
};

/// One file that is written from start to end, and replaces any of its name at `commit`. What is no regular file of its
/// own is written through: a device, a pipe, a descriptor such as /dev/stdout, and "-", which is standard output.
class StagedFile {
 public:
  /// Throws `UsageError` for a file of a trace.
  explicit StagedFile(std::string path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  [[nodiscard]] bool is_standard_output() const { return is_standard_output_; }

  /// Not buffered.
  void append(format::ByteSpan bytes);
  void append(std::string_view text) { append({reinterpret_cast<const unsigned char*>(text.data()), text.size()}); }
  void commit();

 private:
  int open_staged();

  std::string path_;
  std::string target_;  ///< With links resolved.
  std::optional<StagingFolder> staging_;
  int descriptor_ = -1;
  bool is_standard_output_ = false;
};

/// Gives what is about to replace `old`, if that exists, the same mode and, where that is allowed, the same owner.
void inherit_mode(const std::string& replacement, const std::string& old);

/// `rename` and `mkdir -p`, throwing `FileError`.
void move_path(const std::string& from, const std::string& to);
bool make_folders(const std::string& path);

}  // namespace otfmill::output
