#include "library/batch_queue.hpp"

#include <utility>

namespace otfmill::library {

void BatchQueue::put(std::size_t unit, std::vector<Packed> batches) {
  constexpr std::size_t most_ready = 4;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return abandoned_ || ready_.size() < most_ready; });
  if (abandoned_) throw Abandoned();
  units_.put(unit, batches, [&](const auto& due) { ready_.insert(ready_.end(), due.begin(), due.end()); });
  changed_.notify_all();
}

void BatchQueue::set_progress(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  if (abandoned_) throw Abandoned();
  progress_ = progress;
}

void BatchQueue::close(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  error_ = std::move(error);
  changed_.notify_all();
}

BatchQueue::Taken BatchQueue::take() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return closed_ || !ready_.empty(); });
  if (ready_.empty()) {
    if (error_) std::rethrow_exception(error_);
    return {std::nullopt, closed_, progress_};
  }
  Taken taken{std::move(ready_.front()), false, progress_};
  ready_.pop_front();
  changed_.notify_all();
  return taken;
}

void BatchQueue::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

}  // namespace otfmill::library
