#include "output/destination.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <filesystem>

#include "format/anchor.hpp"
#include "format/archive_paths.hpp"
#include "format/storage.hpp"
#include "otfmill/error.hpp"

namespace otfmill::output {
namespace {

namespace fs = std::filesystem;

/// The links in such a folder, as /proc/PID/fd/1, stand for open files rather than for names.
bool is_in_proc(const fs::path& folder) {
  struct statfs status {};
  return ::statfs(folder.c_str(), &status) == 0 && status.f_type == PROC_SUPER_MAGIC;
}

std::optional<int> own_descriptor(const fs::path& link) {
  const std::string name = link.filename();
  int number = 0;
  std::error_code error;
  if (!fs::equivalent(link.parent_path(), "/proc/self/fd", error)) return std::nullopt;
  if (std::from_chars(name.data(), name.data() + name.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

/// This finds the files that a trace has lost to damage, or would take for its own if they were there.
bool is_named_like_part_of_a_trace(fs::path file) {
  const fs::path extension = file.extension();
  const auto is_stem = [&](const std::string& stem) {
    const format::ArchivePaths paths{stem};
    std::error_code error;
    return fs::exists(paths.anchor(), error) || fs::exists(paths.definitions(), error);
  };
  if ((extension == ".evt" || extension == ".def") && is_stem(file.parent_path())) return true;
  return (extension == ".otf2" || extension == ".def" || extension == ".marker") && is_stem(file.replace_extension());
}

/// No result starts so. This finds anchors of any name, hard links, and packed traces.
bool starts_like_part_of_a_trace(const fs::path& file) {
  if (std::error_code error; !fs::is_regular_file(file, error) || ::access(file.c_str(), R_OK) != 0) return false;
  const format::Bytes start = format::Storage().read(file, format::signature_bytes);
  return format::starts_like_a_chunk(start) || format::looks_packed(start);
}

}  // namespace

Destination find_destination(const std::string& path) {
  constexpr int most_links = 40;  // As in Linux.
  if (path == "-") return {path, true, STDOUT_FILENO};
  if (path.empty()) throw UsageError("-o needs the name of a file");
  std::error_code error;
  fs::path file = fs::absolute(path, error);
  for (int links = 0;; ++links) {
    const fs::path folder = fs::canonical(file.parent_path(), error);
    if (error || links > most_links) format::throw_file_error(path, "create", error ? error.value() : ELOOP);
    file = folder / file.filename();
    if (is_named_like_part_of_a_trace(file) || starts_like_part_of_a_trace(file))
      throw UsageError(path + ": this is a file of a trace, or an archive; give the result another name");
    if (is_in_proc(folder)) return {file, true, own_descriptor(file)};
    if (!fs::is_symlink(file, error)) break;
    file = folder / fs::read_symlink(file, error);
  }
  return {file, fs::exists(file, error) && !fs::is_regular_file(file, error)};
}

}  // namespace otfmill::output
