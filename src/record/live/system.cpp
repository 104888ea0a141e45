#include "record/live/system.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>

namespace otfmill::record {

std::string kernel_file(const char* path) {
  std::FILE* const file = std::fopen(path, "re");
  if (file == nullptr) return "";
  constexpr std::size_t most_bytes = 16384;
  std::string text(most_bytes, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::vector<std::string> command_line() {
  const std::string text = kernel_file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::size_t start = 0; start < text.size(); start += words.back().size() + 1) words.emplace_back(&text[start]);
  return words;
}

void warn(const std::string& message) { ::dprintf(STDERR_FILENO, "otfmill: %s\n", message.c_str()); }

}  // namespace otfmill::record
