#include "viewer/file_stamps.hpp"

#include <sys/stat.h>

namespace otfmill::view {

FileStamps::FileStamps(const trace::Archive& archive) {
  const auto add = [&](const std::string& path, const trace::Location* location) {
    files_.push_back({path, location, stamp_of(path)});
  };
  add(archive.paths().anchor(), nullptr);
  for (const trace::Location& location : archive.locations()) {
    add(archive.paths().events(location.id), &location);
    add(archive.paths().definitions(location.id), &location);
  }
}

void FileStamps::check(const trace::Filter& filter) const {
  for (const auto& [path, location, stamp] : files_) {
    if ((location == nullptr || filter.locations[location->index] != 0) && stamp_of(path) != stamp)
      throw TraceChanged(path + " has changed since the trace was opened; start otfmill view again");
  }
}

FileStamps::Stamp FileStamps::stamp_of(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

}  // namespace otfmill::view
