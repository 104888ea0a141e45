#include "record/output_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "format/file.hpp"
#include "otfmill/error.hpp"
#include "record/file_system.hpp"
#include "record/liveness.hpp"

namespace otfmill::record {
namespace {

bool is_number(const std::string& name) {
  return !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
}

/// Of the entries of the archive's folder.
bool is_part_of_trace(const std::filesystem::path& entry) {
  const std::string name = entry.filename();
  if (name.starts_with(damaged_prefix)) return is_number(name.substr(damaged_prefix.size()));
  return is_number(entry.stem()) && (entry.extension() == ".evt" || entry.extension() == ".def");
}

[[noreturn]] void refuse_to_replace(const std::string& part) {
  throw FileError(part + ": there is a trace here already; --force replaces it");
}

}  // namespace

std::vector<std::int64_t> ranks_with_folders(const RecordingPaths& paths) {
  constexpr std::size_t most_digits = 9;
  std::vector<std::int64_t> ranks;
  for (const std::filesystem::path& entry : entries_of(paths.unfinished())) {
    const std::string name = entry.filename();
    if (is_number(name) && name.size() <= most_digits) ranks.push_back(std::stoll(name));
  }
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

void refuse_if_occupied(const RecordingPaths& paths) {
  if (exists(paths.unfinished())) {
    throw FileError(paths.directory +
                    ": it holds an unfinished recording; save that with `otfmill recover`, or replace it with --force");
  }
  const format::ArchivePaths archive = paths.archive();
  for (const std::string& part : {archive.anchor(), archive.definitions(), archive.markers()}) {
    if (exists(part)) refuse_to_replace(part);
  }
  std::error_code no_such_folder;
  for (const auto& entry : std::filesystem::directory_iterator(archive.stem, no_such_folder)) {
    if (is_part_of_trace(entry.path())) refuse_to_replace(entry.path());
  }
}

void begin_unfinished(const RecordingPaths& paths) {
  refuse_if_occupied(paths);
  make_folders(paths.directory);
  if (::mkdir(paths.unfinished().c_str(), 0777) != 0) format::throw_file_error(paths.unfinished(), "create", errno);
  format::write_file(paths.warning_token(), {});
  remove_stale_starts(paths);
}

/// It goes first, so that a trace that is half removed does not pass for a whole one.
void remove_anchor(const RecordingPaths& paths) { remove_tree(paths.archive().anchor()); }

void remove_files_of_rank(const RecordingPaths& paths, std::int64_t rank) {
  remove_tree(paths.process(rank));
  const format::ArchivePaths archive = paths.archive();
  for (std::uint32_t thread = 0; ::unlink(archive.events(location_of(rank, thread)).c_str()) == 0; ++thread)
    ::unlink(archive.definitions(location_of(rank, thread)).c_str());
}

void remove_rest_of_trace(const RecordingPaths& paths) {
  const format::ArchivePaths archive = paths.archive();
  for (const std::string& part : {archive.definitions(), archive.markers(), paths.unfinished()}) remove_tree(part);
  for (const std::filesystem::path& entry : entries_of(archive.stem)) {
    if (is_part_of_trace(entry)) remove_tree(entry);
  }
}

void remove_stale_starts(const RecordingPaths& paths) {
  for (const std::filesystem::path& entry : entries_of(paths.directory)) {
    const bool is_start = entry.filename().string().starts_with(starting_prefix);
    if (is_start && !is_locked(ProcessPaths{entry}.journal())) remove_tree(entry);
  }
}

}  // namespace otfmill::record
