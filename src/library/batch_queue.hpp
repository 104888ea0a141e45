#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "base/in_order.hpp"
#include "library/table_source.hpp"
#include "otfmill/options.hpp"

namespace otfmill::library {

/// Takes batches from a scan's threads, and gives them to one reader in the order of their units. It holds few.
class BatchQueue {
 public:
  /// Thrown at the producers once the reader has left.
  struct Abandoned {};

  /// Each unit from 0 up is put once. Waits while the reader is behind.
  void put(std::size_t unit, std::vector<Packed> batches);
  void set_progress(const Progress& progress);
  /// `error` may be null. If not, `take` throws it after the batches before it.
  void close(std::exception_ptr error);

  struct Taken {
    std::optional<Packed> batch;
    bool ended = false;
    Progress progress;
  };
  /// Gives neither a batch nor the end if none comes soon, so that the reader can report progress.
  Taken take();
  void abandon();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Packed> ready_;
  base::InOrder<std::vector<Packed>> units_;
  Progress progress_;
  bool closed_ = false;
  bool abandoned_ = false;
  std::exception_ptr error_;
};

}  // namespace otfmill::library
