#include "trace/archive_head.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "format/anchor.hpp"
#include "format/file.hpp"
#include "format/limits.hpp"
#include "otfmill/error.hpp"

namespace otfmill::trace {
namespace {

namespace fs = std::filesystem;

format::Bytes read_start(const std::string& path, std::uint64_t most) {
  const format::File file(path, format::File::Mode::read);
  format::Bytes bytes;
  file.read(0, std::min(file.size(), most), bytes);
  return bytes;
}

std::optional<format::Bytes> read_if_present(const std::string& path) {
  std::error_code error;
  if (!fs::exists(path, error) && !error) return std::nullopt;
  return read_start(path, UINT64_MAX);
}

void refuse_unfinished_recording(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder / "traces.unfinished", error)) return;
  const std::string name = folder.empty() ? "." : folder.string();
  throw DamageError(
      fmt::format("{0}: the recording is unfinished; if its run has ended, use `otfmill recover {0}`", name));
}

/// The files named `*.otf2` or, failing those, the files of any name that start as an anchor does.
std::vector<std::string> anchors_in(const std::string& folder) {
  std::vector<std::string> by_name;
  std::vector<fs::path> others;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    // Copies made on macOS come with a "._NAME" beside each file.
    if (entry->path().filename().string().starts_with("._") || !entry->is_regular_file(ignored)) continue;
    if (entry->path().extension() == ".otf2")
      by_name.push_back(entry->path());
    else
      others.push_back(entry->path());
  }
  if (error) format::throw_file_error(folder, "list", error.value());
  if (by_name.empty()) {
    for (const fs::path& path : others) {
      if (path.extension() != ".evt" && path.extension() != ".def" && format::looks_like_anchor(read_start(path, 16))) {
        by_name.push_back(path);
      }
    }
  }
  std::sort(by_name.begin(), by_name.end());
  return by_name;
}

std::string find_anchor(const std::string& path) {
  std::error_code error;
  if (!fs::exists(path, error)) refuse_unfinished_recording(fs::path(path).parent_path());
  if (!fs::is_directory(path, error)) return path;
  const std::vector<std::string> anchors = anchors_in(path);
  if (anchors.empty()) {
    refuse_unfinished_recording(path);
    throw FormatError(path + ": the folder holds no OTF2 anchor file, such as traces.otf2");
  }
  if (anchors.size() > 1) {
    throw FormatError(fmt::format("{}: the folder holds {} anchor files; give one, such as {} or {}", path,
                                  anchors.size(), anchors[0], anchors[1]));
  }
  return anchors.front();
}

}  // namespace

format::ArchivePaths ArchiveHead::paths() const { return {fs::path(anchor_path).replace_extension()}; }

ArchiveHead read_archive_head(const std::string& path) {
  ArchiveHead head;
  head.anchor_path = find_anchor(path);
  head.anchor = read_start(head.anchor_path, format::limits::max_anchor_bytes);
  format::decode_anchor(head.anchor, head.anchor_path);
  // A link to an anchor stands for the archive that it points into.
  std::error_code error;
  if (fs::is_symlink(head.anchor_path, error) && !fs::exists(head.paths().definitions(), error)) {
    head.anchor_path = fs::canonical(head.anchor_path, error);
  }
  head.definitions = read_if_present(head.paths().definitions());
  head.markers = read_if_present(head.paths().markers());
  return head;
}

}  // namespace otfmill::trace
