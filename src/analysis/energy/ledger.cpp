#include "analysis/energy/ledger.hpp"

#include <algorithm>

namespace otfmill::analysis {

EnergyLedger::EnergyLedger(const EnergyCurve& curve, trace::Window window) : curve_(curve), range_{0, -1} {
  const std::vector<std::int64_t>& times = curve.times();
  if (!times.empty()) range_ = {std::max(window.from, times.front()), std::min(window.to, times.back())};
  now_ = range_.from;
  interval_ = std::upper_bound(times.begin(), times.end(), now_) - times.begin() - 1;
  joules_now_ = curve.joules_at(now_);
  activities_.number_of({activity::idle, 0});
  entries_.emplace_back();
  add_threads(idle, 1);
}

void EnergyLedger::change(std::int64_t time, Account& thread, std::uint32_t activity, Move move) {
  if (time > range_.to || range_.from > range_.to) return;
  run_until(time);
  const Account before = thread;
  thread = activities_.number_of({activity, 0});
  if (thread == entries_.size()) entries_.push_back({.share = {activity}});
  if (move == Move::enters || (move == Move::resumes && time < range_.from)) ++entries_[thread].share.calls;
  if (move == Move::leaves && time < range_.from) --entries_[before].share.calls;
  if (thread == before) return;

  if (before != idle)
    add_threads(before, -1);
  else if (busy_threads_++ == 0)
    add_threads(idle, -1);
  if (thread != idle)
    add_threads(thread, 1);
  else if (--busy_threads_ == 0)
    add_threads(idle, 1);
  // No time passes before the range, so nothing would empty the list. The first `observe` looks at all.
  if (observed_threads_ == 0) changed_.clear();
}

void EnergyLedger::add_threads(Account account, int threads) {
  Entry& entry = entries_[account];
  if (entry.threads > 0) {
    entry.share.nanoseconds += entry.threads * nanoseconds_between(entry.settled_time, now_);
    entry.share.joules += entry.threads * (joules_per_thread_ - entry.settled_joules);
  } else {
    entry.place = static_cast<std::uint32_t>(running_.size());
    running_.push_back(account);
  }
  entry.settled_time = now_;
  entry.settled_joules = joules_per_thread_;
  entry.threads += threads;
  changed_.push_back(account);
  if (entry.threads > 0) return;
  entries_[running_.back()].place = entry.place;
  running_[entry.place] = running_.back();
  running_.pop_back();
}

void EnergyLedger::run_until(std::int64_t time) {
  while (now_ < time) {
    observe();
    const std::int64_t next_sample = curve_.times()[interval_ + 1];
    now_ = std::min(time, next_sample);
    const double joules = curve_.joules_at(now_, interval_);
    joules_per_thread_ += (joules - joules_now_) / observed_threads_;
    joules_now_ = joules;
    if (now_ == next_sample) end_interval();
  }
}

// Called only when time is about to pass, so that a call that ends as the next begins leaves no gap.
void EnergyLedger::observe() {
  const std::uint32_t threads = std::max(busy_threads_, 1U);
  const auto note = [&](Account account) {
    Entry& entry = entries_[account];
    const double part = static_cast<double>(entry.threads) / threads;
    if (!entry.in_interval) {
      entry.in_interval = true;
      entry.least = now_ == curve_.times()[interval_] ? part : 0;
      entry.most = part;
      in_interval_.push_back(account);
    }
    entry.least = std::min(entry.least, part);
    entry.most = std::max(entry.most, part);
  };
  for (const Account account : changed_) note(account);
  if (threads != observed_threads_) std::for_each(running_.begin(), running_.end(), note);
  changed_.clear();
  observed_threads_ = threads;
}

void EnergyLedger::end_interval() {
  const double joules = curve_.joules_after(interval_);
  const Doubt doubt = curve_.doubt_after(interval_);
  const bool whole = now_ == curve_.times()[interval_ + 1];
  for (const Account account : in_interval_) {
    Entry& entry = entries_[account];
    entry.share.low_joules += whole ? (joules - doubt.below) * entry.least : 0;
    entry.share.high_joules += (joules + doubt.above) * entry.most;
    entry.in_interval = false;
  }
  in_interval_.clear();
  observed_threads_ = 0;
  ++interval_;
}

std::vector<EnergyShare> EnergyLedger::close() {
  run_until(range_.to);
  if (!in_interval_.empty()) end_interval();
  std::vector<EnergyShare> shares;
  for (Account account = 0; account < entries_.size(); ++account) {
    add_threads(account, 0);
    const EnergyShare& share = entries_[account].share;
    if (account == idle || share.calls > 0 || share.nanoseconds > 0) shares.push_back(share);
  }
  return shares;
}

}  // namespace otfmill::analysis
