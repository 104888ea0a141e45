#pragma once

// Shares one sensor's energy between names, as their calls come and go in time order.

#include <cstdint>
#include <vector>

#include "analysis/energy/curve.hpp"
#include "base/key_index.hpp"
#include "trace/filter.hpp"

namespace otfmill::analysis {

/// What a thread is doing: one of these, or `first_name` plus the code of its innermost call's name.
namespace activity {
constexpr std::uint32_t idle = 0;
constexpr std::uint32_t not_selected = 1;
constexpr std::uint32_t first_name = 2;
}  // namespace activity

/// Why a thread's activity changes, which decides how calls are counted.
enum class Move : std::uint8_t { enters, resumes, leaves, only_sampled };

struct EnergyShare {
  std::uint32_t activity = activity::idle;
  std::int64_t calls = 0;
  double nanoseconds = 0;
  double joules = 0;
  /// What it would have got if the energy between each two samples was all used at the worst moment, or the best.
  /// They are wider where that energy is guessed.
  double low_joules = 0;
  double high_joules = 0;
};

/// A call's coming or going costs the same however many others run, unless it changes the number of busy threads.
class EnergyLedger {
 public:
  /// A thread's place in the ledger. This one is idle.
  using Account = std::uint32_t;
  static constexpr Account idle = 0;

  /// Counts only the time that is inside the window, and between the curve's first sample and its last.
  EnergyLedger(const EnergyCurve& curve, trace::Window window);

  /// A thread goes on to another activity. Time never runs backwards here.
  void change(std::int64_t time, Account& thread, std::uint32_t activity, Move move);

  /// The idle share comes first.
  std::vector<EnergyShare> close();

 private:
  struct Entry {
    EnergyShare share;
    std::uint32_t threads = 0;  ///< That are at it now. Idleness counts as one thread while no other is busy.
    std::uint32_t place = 0;    ///< In `running_`.
    std::int64_t settled_time = 0;
    double settled_joules = 0;  ///< What `joules_per_thread_` was then.
    // The least and the most of the sensor that it has had since the last sample.
    bool in_interval = false;
    double least = 0;
    double most = 0;
  };

  void run_until(std::int64_t time);
  void add_threads(Account account, int threads);
  void observe();
  void end_interval();

  const EnergyCurve& curve_;
  trace::Window range_;
  base::KeyIndex activities_;
  std::vector<Entry> entries_;
  std::uint32_t busy_threads_ = 0;

  std::int64_t now_ = 0;
  std::size_t interval_ = 0;  ///< The last sample up to now.
  double joules_now_ = 0;
  /// What a thread would have got that was busy all the time.
  double joules_per_thread_ = 0;

  std::vector<Account> running_;
  std::vector<Account> changed_;  ///< Since `observe`.
  std::vector<Account> in_interval_;
  std::uint32_t observed_threads_ = 0;
};

}  // namespace otfmill::analysis
