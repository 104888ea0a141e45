#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

namespace otfmill::view {

struct Outdated : std::runtime_error {
  Outdated() : std::runtime_error("a later request has replaced this one") {}
};

/// Does requests of one kind one at a time, which bounds their memory. A page's later request replaces its earlier one.
class Turns {
 public:
  /// Throws `Outdated` once the request is replaced.
  using KeepAlive = std::function<void()>;

  std::string take(const std::string& page, const std::function<std::string(const KeepAlive&)>& work);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool busy_ = false;
  std::uint64_t tickets_ = 0;
  /// By page: the ticket of its latest request, while that is unanswered.
  std::map<std::string, std::uint64_t> latest_;
};

}  // namespace otfmill::view
