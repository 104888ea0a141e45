#include "record/live/system.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <thread>

#include "format/file.hpp"
#include "record/file_system.hpp"

namespace otfmill::record {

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

void check_size_limit(const std::string& path, std::uint64_t bytes) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) format::throw_file_error(path, "write", EFBIG);
}

void repeat_in_background(std::chrono::milliseconds pause, std::function<bool()> work) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    std::thread([pause, work = std::move(work)] {
      ::pthread_setname_np(::pthread_self(), "otfmill");
      do std::this_thread::sleep_for(pause);
      while (work());
    }).detach();
  } catch (const std::system_error& failure) {
    warn(std::string("cannot start a thread: ") + failure.what());
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void warn(const std::string& message) { ::dprintf(STDERR_FILENO, "otfmill: %s\n", message.c_str()); }

}  // namespace otfmill::record
