#pragma once

// The ranks of MPI_COMM_WORLD. Every member function that exchanges something must be called by all of them, on
// their main threads.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/parcel.hpp"
#include "otfmill/error.hpp"
#include "otfmill/options.hpp"

namespace otfmill::distributed {

/// Thrown on every rank alike, when a step has failed on any.
class TeamFailure : public Error {
 public:
  TeamFailure(const std::string& message, bool wrong_usage) : Error(message), wrong_usage(wrong_usage) {}

  bool wrong_usage;
};

class RollCall;

class Team {
 public:
  using ProgressCallback = std::function<void(const Progress&)>;

  /// Starts MPI. `interrupted` tells whether this process has been asked to end.
  explicit Team(std::function<bool()> interrupted);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  /// Without `finish`, this aborts all ranks, which might wait for this one for ever.
  ~Team();

  void finish();

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool leads() const { return rank_ == 0; }

  /// `wanted` or, if that is 0, this rank's part of the CPUs that it shares with others.
  [[nodiscard]] unsigned threads(unsigned wanted) const;

  /// Runs `work`, which may use only `exchange`, and waits for all ranks. If it throws on any, all throw `TeamFailure`.
  void step(const std::function<void()>& work);
  void leader_step(const std::function<void()>& work);
  /// For long work, which calls its argument often: that throws once another rank has failed. On the leader, `show`
  /// gets the sum of all ranks' progress.
  void long_step(const std::function<void(const ProgressCallback&)>& work, const ProgressCallback& show = {});

  [[nodiscard]] std::string broadcast(std::string bytes, std::size_t from = 0) const;
  /// The leader gets each rank's bytes, and the others nothing.
  [[nodiscard]] std::vector<std::string> gather(const std::string& bytes) const;
  /// Each rank gets its own of the leader's parcels.
  [[nodiscard]] std::string scatter(const std::vector<std::string>& parcels) const;
  /// Sends each rank its parcel, and gives those that the ranks have sent to this one.
  std::vector<std::string> exchange(const std::vector<std::string>& parcels);

 private:
  struct Failure;

  [[noreturn]] void throw_first_failure(const Failure& own) const;

  std::function<bool()> interrupted_;
  std::unique_ptr<RollCall> roll_call_;
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
  unsigned own_cpus_ = 1;
  bool finished_ = false;
};

// The exchanges of `Team`, for values.

template <class T>
T broadcast(const Team& team, const T& leaders) {
  return base::unpack<T>(team.broadcast(team.leads() ? base::pack(leaders) : ""));
}

template <class T>
std::vector<T> gather(const Team& team, const T& own) {
  std::vector<T> values;
  for (const std::string& bytes : team.gather(base::pack(own))) values.push_back(base::unpack<T>(bytes));
  return values;
}

template <class T>
T scatter(const Team& team, const std::vector<T>& leaders) {
  std::vector<std::string> parcels;
  parcels.reserve(leaders.size());
  for (const T& value : leaders) parcels.push_back(base::pack(value));
  return base::unpack<T>(team.scatter(parcels));
}

}  // namespace otfmill::distributed
