#include "trace/archive_head.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <vector>

#include "format/anchor.hpp"
#include "format/limits.hpp"
#include "otfmill/error.hpp"
#include "trace/packed_file.hpp"

namespace otfmill::trace {
namespace {

namespace fs = std::filesystem;

std::optional<format::Bytes> read_if_present(const format::Storage& storage, const std::string& path) {
  if (!storage.size_if_present(path)) return std::nullopt;
  return storage.read(path);
}

void refuse_unfinished_recording(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder / "traces.unfinished", error)) return;
  const std::string name = folder.empty() ? "." : folder.string();
  throw DamageError(
      fmt::format("{0}: the recording is unfinished; if its run has ended, use `otfmill recover {0}`", name));
}

/// The files named `*.otf2` or, failing those, the files of any name that start as an anchor does.
std::vector<std::string> anchors_among(std::vector<std::string> files, const format::Storage& storage) {
  // Copies made on macOS come with a "._NAME" beside each file.
  std::erase_if(files, [](const fs::path& file) { return file.filename().string().starts_with("._"); });
  const auto has_usual_name = [](const fs::path& file) { return file.extension() == ".otf2"; };
  if (std::any_of(files.begin(), files.end(), has_usual_name)) {
    std::erase_if(files, std::not_fn(has_usual_name));
  } else {
    std::erase_if(files, [&](const fs::path& file) {
      return file.extension() == ".evt" || file.extension() == ".def" ||
             !format::looks_like_anchor(storage.read(file, format::signature_bytes));
    });
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string only_anchor(const std::vector<std::string>& anchors, const std::string& path) {
  if (anchors.empty()) throw FormatError(path + ": it holds no OTF2 anchor file, such as traces.otf2");
  if (anchors.size() > 1) {
    throw FormatError(fmt::format("{}: it holds {} anchor files; give one, such as {} or {}", path, anchors.size(),
                                  anchors[0], anchors[1]));
  }
  return anchors.front();
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) files.push_back(entry->path());
  }
  if (error) format::throw_file_error(folder, "list", error.value());
  return files;
}

std::string find_anchor(const std::string& path) {
  std::error_code error;
  if (!fs::exists(path, error)) refuse_unfinished_recording(fs::path(path).parent_path());
  if (!fs::is_directory(path, error)) return path;
  const std::vector<std::string> anchors = anchors_among(files_in(path), {});
  if (anchors.empty()) refuse_unfinished_recording(path);
  return only_anchor(anchors, path);
}

/// The anchor may lie at any depth below `path`.
void find_packed_anchor(const std::string& packed_file, const std::string& path, ArchiveHead& head) {
  const auto unpacked = unpack(packed_file);
  head.storage = format::Storage(unpacked);
  head.anchor_path = packed_file + fs::path(path.substr(packed_file.size())).lexically_normal().string();
  if (unpacked->members.contains(head.anchor_path)) return;
  const std::string folder = fs::path(head.anchor_path) / "";
  std::vector<std::string> files;
  for (const auto& [member, extent] : unpacked->members) {
    if (member.starts_with(folder)) files.push_back(member);
  }
  head.anchor_path = only_anchor(anchors_among(std::move(files), head.storage), path);
}

}  // namespace

format::ArchivePaths ArchiveHead::paths() const { return {fs::path(anchor_path).replace_extension()}; }

std::optional<std::string> packed_file_of(const std::string& path) {
  std::error_code error;
  fs::path file = path;
  while (!fs::exists(file, error) && file.has_relative_path()) file = file.parent_path();
  if (!fs::is_regular_file(file, error)) return std::nullopt;
  if (!format::looks_packed(format::Storage().read(file, format::signature_bytes))) return std::nullopt;
  return file;
}

ArchiveHead read_archive_head(const std::string& path) {
  ArchiveHead head;
  if (const auto packed_file = packed_file_of(path))
    find_packed_anchor(*packed_file, path, head);
  else
    head.anchor_path = find_anchor(path);
  head.anchor = head.storage.read(head.anchor_path, format::limits::max_anchor_bytes);
  format::decode_anchor(head.anchor, head.anchor_path);
  // A link to an anchor stands for the archive that it points into.
  std::error_code error;
  if (fs::is_symlink(head.anchor_path, error) && !fs::exists(head.paths().definitions(), error)) {
    head.anchor_path = fs::canonical(head.anchor_path, error);
  }
  head.definitions = read_if_present(head.storage, head.paths().definitions());
  head.markers = read_if_present(head.storage, head.paths().markers());
  return head;
}

}  // namespace otfmill::trace
