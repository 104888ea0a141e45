#include "cli/browser.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "cli/terminal.hpp"

namespace otfmill::cli {
namespace {

/// Returns an `errno`, or 0. The browser has its own session, so that Ctrl-C here does not end it.
int start_xdg_open(std::string path) {
  std::string program = "xdg-open";
  const std::array<char*, 3> arguments{program.data(), path.data(), nullptr};
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int error = ::posix_spawnp(nullptr, program.c_str(), &files, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

void BrowserLaunch::open(const std::string& address) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets a variable.
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) return;
  constexpr std::string_view ending = ".html";
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "otfmill-view-XXXXXX";
  const int file = ::mkostemps(path.append(ending).data(), ending.size(), O_CLOEXEC);
  if (file >= 0) path_ = path;
  const std::string page = R"(<!doctype html><meta http-equiv="refresh" content="0; url=)" + address + "\">\n";
  const int error = file < 0 || ::write(file, page.data(), page.size()) < 0 ? errno : start_xdg_open(path);
  if (file >= 0) ::close(file);
  if (error == 0) return;
  remove_file();
  print_warnings(std::array{"cannot start a browser with xdg-open: " + std::generic_category().message(error)});
}

void BrowserLaunch::remove_file() const {
  if (!path_.empty()) ::unlink(path_.c_str());
}

}  // namespace otfmill::cli
