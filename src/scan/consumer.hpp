#pragma once

// A consumer says what it needs, works on pieces, merges partial results, and finishes. The scan knows no more of it.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/parcel.hpp"
#include "scan/needs.hpp"
#include "scan/piece.hpp"
#include "scan/plan.hpp"

namespace otfmill::scan {

class Scanner;

/// What one thread does for a consumer.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  /// Called before the first piece of each of the plan's units.
  virtual void begin_unit(std::size_t /*unit*/) {}
  /// Called first, for one piece of a location at a time and in their order, so that state which is kept for each
  /// location needs no lock. The location's other pieces wait meanwhile: keep it short.
  virtual void in_order(const Piece& /*piece*/) {}
  /// Called next, while other threads are at any other pieces.
  virtual void process(const Piece& /*piece*/) {}
  /// Called after the unit's last piece.
  virtual void end_unit(std::size_t /*unit*/) {}
  /// Called after the scan, for one worker at a time, to merge what it has gathered into its consumer.
  virtual void hand_in() {}
};

/// Each MPI rank numbers undefined regions as it meets them. This turns another rank's numbers into ours.
struct Renumbering {
  std::unordered_map<std::uint32_t, std::uint32_t> regions;
  std::unordered_map<std::uint32_t, std::uint32_t> names;

  [[nodiscard]] std::uint32_t region(std::uint32_t theirs) const { return look_up(regions, theirs); }
  [[nodiscard]] std::uint32_t name(std::uint32_t theirs) const { return look_up(names, theirs); }

 private:
  static std::uint32_t look_up(const std::unordered_map<std::uint32_t, std::uint32_t>& map, std::uint32_t key) {
    const auto found = map.find(key);
    return found == map.end() ? key : found->second;
  }
};

/// Its own `in_order` and `process` serve all threads at once. A consumer whose threads keep state of their own
/// overrides `make_worker` instead.
class Consumer : public Worker {
 public:
  explicit Consumer(Needs needs) : needs(std::move(needs)) {}

  /// Where MPI ranks share a scan, all call this once they know who reads what. They may exchange data in it.
  virtual void prepare() {}
  virtual void begin(const ScanPlan& /*plan*/) {}
  /// Called on each thread. Null lets the consumer do that thread's work itself.
  virtual std::unique_ptr<Worker> make_worker(unsigned /*thread*/) { return nullptr; }

  /// Where MPI ranks share a scan, each gives up its partial result, and the leader merges those of all ranks.
  virtual std::string pack() { return {}; }
  virtual void merge(std::string_view /*parcel*/, const Renumbering& /*theirs*/) {}

  /// Called on all ranks once all is merged, in the order in which the consumers were added. They may exchange data.
  virtual void finish() {}

  Needs needs;
};

/// For a scan that is wanted only for its report.
struct Idle final : Consumer {
  Idle(const Scanner& /*scanner*/, Needs needs) : Consumer(std::move(needs)) {}
};

/// Reads nothing, and does its work when the consumers before it have finished.
class AfterPass final : public Consumer {
 public:
  AfterPass(const Scanner& /*scanner*/, std::function<void()> work)
      : Consumer(Needs::nothing()), work_(std::move(work)) {}
  void finish() override { work_(); }

 private:
  std::function<void()> work_;
};

/// A consumer that is nothing but its workers.
class PerThread final : public Consumer {
 public:
  using MakeWorker = std::function<std::unique_ptr<Worker>(const ScanPlan& plan, unsigned thread)>;

  PerThread(const Scanner& /*scanner*/, Needs needs, MakeWorker make)
      : Consumer(std::move(needs)), make_(std::move(make)) {}

  void begin(const ScanPlan& plan) override { plan_ = &plan; }
  std::unique_ptr<Worker> make_worker(unsigned thread) override { return make_(*plan_, thread); }

 private:
  MakeWorker make_;
  const ScanPlan* plan_ = nullptr;
};

/// A consumer whose result is a `Partial`, which can be packed and has `merge(Partial&&, const Renumbering&)`.
/// Threads and MPI ranks merge theirs alike.
template <class Partial>
class Merging : public Consumer {
 public:
  using Consumer::Consumer;

  [[nodiscard]] const Partial& result() const { return result_; }
  Partial& result() { return result_; }

  std::unique_ptr<Worker> make_worker(unsigned /*thread*/) override { return std::make_unique<Adder>(*this); }
  std::string pack() override { return base::pack(std::exchange(result_, {})); }
  void merge(std::string_view parcel, const Renumbering& theirs) override {
    result_.merge(base::unpack<Partial>(parcel), theirs);
  }

 protected:
  /// Adds a piece to the calling thread's partial result.
  virtual void add(const Piece& /*piece*/, Partial& /*partial*/) const {}

 private:
  struct Adder final : Worker {
    explicit Adder(Merging& consumer) : consumer(consumer) {}
    void process(const Piece& piece) override { consumer.add(piece, partial); }
    void hand_in() override { consumer.result_.merge(std::move(partial), {}); }

    Merging& consumer;
    Partial partial{};
  };

  Partial result_{};
};

/// A consumer that fills a `State` for each location from its pieces in order. The state can be packed, and has
/// `renumber(const Renumbering&)` if it holds regions. One MPI rank reads all of a location.
template <class State>
class PerLocation : public Consumer {
 public:
  PerLocation(const trace::Archive& archive, Needs needs)
      : Consumer(std::move(needs)), states_(archive.locations().size()), read_(states_.size()) {}

  /// By location.
  [[nodiscard]] const std::vector<State>& states() const { return states_; }
  std::vector<State>& states() { return states_; }

  void begin(const ScanPlan& plan) override {
    for (const EventFile& file : plan.files) read_[file.location->index] = true;
  }

  std::string pack() override {
    std::vector<std::pair<std::size_t, State>> own;
    for (std::size_t index = 0; index < states_.size(); ++index) {
      if (read_[index]) own.emplace_back(index, std::exchange(states_[index], {}));
    }
    return base::pack(own);
  }

  void merge(std::string_view parcel, const Renumbering& theirs) override {
    for (auto& [index, state] : base::unpack<std::vector<std::pair<std::size_t, State>>>(parcel)) {
      if constexpr (requires { state.renumber(theirs); }) state.renumber(theirs);
      states_[index] = std::move(state);
    }
  }

 protected:
  State& state_of(const Piece& piece) { return states_[piece.location->index]; }

 private:
  std::vector<State> states_;
  std::vector<bool> read_;
};

}  // namespace otfmill::scan
