#pragma once

#include <cstddef>
#include <functional>

namespace otfmill::base {

/// `wanted` or, if that is 0, the CPUs that the process may use; but no more than may each have a file open.
unsigned thread_count(unsigned wanted);

/// Runs `work(thread)` on that many threads, of which the caller is thread 0. After the first exception it calls
/// `stop`, waits for all, and throws that exception.
void run_on_threads(unsigned threads, const std::function<void(unsigned)>& work, const std::function<void()>& stop);

/// Runs `work(index, thread)` for each index below `count`, handing the indices out in order.
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t, unsigned)>& work);

/// Does the work on another thread, and meanwhile calls `poll` now and then. If that throws, the work must notice.
void run_while_polling(const std::function<void()>& work, const std::function<void()>& poll);

}  // namespace otfmill::base
