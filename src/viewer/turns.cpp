#include "viewer/turns.hpp"

#include <exception>

namespace otfmill::view {

std::string Turns::take(const std::string& page, const std::function<std::string(const KeepAlive&)>& work) {
  std::unique_lock lock(mutex_);
  const std::uint64_t ticket = latest_[page] = ++tickets_;
  const auto is_latest = [&] { return latest_.contains(page) && latest_.at(page) == ticket; };
  changed_.notify_all();
  changed_.wait(lock, [&] { return !busy_ || !is_latest(); });
  if (!is_latest()) throw Outdated();
  busy_ = true;
  lock.unlock();

  std::string answer;
  std::exception_ptr failure;
  try {
    answer = work([&] {
      const std::lock_guard looking(mutex_);
      if (!is_latest()) throw Outdated();
    });
  } catch (...) {
    failure = std::current_exception();
  }

  lock.lock();
  busy_ = false;
  if (is_latest()) latest_.erase(page);
  changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
  return answer;
}

}  // namespace otfmill::view
