#include "base/threads.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "otfmill/error.hpp"

namespace otfmill::base {

unsigned thread_count(unsigned wanted) {
  if (wanted == 0) {
    cpu_set_t allowed;
    const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    wanted = known ? static_cast<unsigned>(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency();
  }
  constexpr rlim_t kept_for_others = 16;
  rlimit files{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_NOFILE, &files);
  const rlim_t most = std::max(files.rlim_cur, kept_for_others + 1) - kept_for_others;
  return static_cast<unsigned>(std::clamp<rlim_t>(wanted, 1, most));
}

void run_on_threads(unsigned threads, const std::function<void(unsigned)>& work, const std::function<void()>& stop) {
  std::exception_ptr first_error;
  std::atomic_flag failed;
  const auto guarded = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      if (!failed.test_and_set()) first_error = std::current_exception();
      stop();
    }
  };
  {
    std::vector<std::jthread> others;
    guarded([&] {
      try {
        for (unsigned thread = 1; thread < threads; ++thread)
          others.emplace_back([&, thread] { guarded([&] { work(thread); }); });
      } catch (const std::system_error& error) {
        throw LimitError(fmt::format("the system allows only {} of {} threads ({}); ask for fewer with -j",
                                     others.size() + 1, threads, error.code().message()));
      }
      work(0);
    });
  }
  if (first_error) std::rethrow_exception(first_error);
}

void run_while_polling(const std::function<void()>& work, const std::function<void()>& poll) {
  std::packaged_task<void()> task(work);
  std::future<void> result = task.get_future();
  const auto wait = [&] {
    while (result.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) poll();
  };
  run_on_threads(
      2, [&](unsigned thread) { thread == 0 ? wait() : task(); }, [] {});
  result.get();
}

void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t, unsigned)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_all = [&](unsigned thread) {
    for (std::size_t index = next++; index < count; index = next++) work(index, thread);
  };
  run_on_threads(static_cast<unsigned>(std::min<std::size_t>(threads, count)), take_all, [&] { next = count; });
}

}  // namespace otfmill::base
