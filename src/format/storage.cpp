#include "format/storage.hpp"

#include <sys/stat.h>

#include <cerrno>

namespace otfmill::format {

File Storage::open(const std::string& path) const {
  if (!unpacked_) return {path, File::Mode::read};
  const auto member = unpacked_->members.find(path);
  if (member == unpacked_->members.end()) throw_file_error(path, "open", ENOENT);
  return {path, unpacked_->scratch, member->second};
}

std::optional<std::uint64_t> Storage::size_if_present(const std::string& path) const {
  if (unpacked_) {
    const auto member = unpacked_->members.find(path);
    return member == unpacked_->members.end() ? std::nullopt : std::optional(member->second.bytes);
  }
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0) return status.st_size;
  if (errno != ENOENT && errno != ENOTDIR) throw_file_error(path, "open", errno);
  return std::nullopt;
}

Bytes Storage::read(const std::string& path, std::uint64_t most) const {
  const File file = open(path);
  Bytes bytes;
  file.read(0, std::min(file.size(), most), bytes);
  return bytes;
}

}  // namespace otfmill::format
