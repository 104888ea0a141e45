#pragma once

#include "distributed/shares.hpp"
#include "distributed/team.hpp"
#include "scan/scanner.hpp"

namespace otfmill::distributed {

/// The steps in which all ranks share the passes of a scanner. Each rank has a scanner of its own.
class TeamScan {
 public:
  TeamScan(Team& team, const ReadOptions& read);
  TeamScan(const TeamScan&) = delete;
  TeamScan& operator=(const TeamScan&) = delete;
  ~TeamScan() = default;

  /// For this rank's scanner. Its progress counts only in `work`.
  ReadOptions own;

  /// Call it before any consumer's work.
  void join(scan::Scanner& scanner);
  /// A long step of the team, which shows the scanner's progress.
  void work(const std::function<void()>& task);
  /// Shares out the leader's plan of the next pass, and gives this rank's part.
  Share deal(const scan::ScanPlan* whole);
  /// After each rank has run its part. Then all may call the scanner's `finish`.
  void merge();

 private:
  Team& team_;
  Team::ProgressCallback show_;
  const Team::ProgressCallback* progress_ = nullptr;
  scan::Scanner* scanner_ = nullptr;
};

}  // namespace otfmill::distributed
