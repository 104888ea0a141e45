#include "record/file_system.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "format/file.hpp"

namespace otfmill::record {
namespace {

void check(const std::error_code& error, const std::string& path, const char* action) {
  if (error) format::throw_file_error(path, action, error.value());
}

}  // namespace

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  check(error, path, "find");
  return absolute;
}

void make_folders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  check(error, path, "create");
}

void move_file(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) format::throw_file_error(to, "create", errno);
}

void remove_tree(const std::string& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  check(error, path, "remove");
}

std::vector<std::filesystem::path> entries_of(const std::string& folder) {
  std::vector<std::filesystem::path> entries;
  if (!exists(folder)) return entries;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) entries.push_back(entry.path());
  check(error, folder, "list");
  return entries;
}

std::string read_text(const std::string& path, std::uint64_t most_bytes) {
  if (!exists(path) && errno == ENOENT) return "";
  const format::File file(path, format::File::Mode::read);
  format::Bytes bytes;
  file.read(0, std::min(file.size(), most_bytes), bytes);
  return {bytes.begin(), bytes.end()};
}

std::string kernel_file(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return "";
  constexpr std::size_t most_bytes = 16384;
  std::string text(most_bytes, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

}  // namespace otfmill::record
