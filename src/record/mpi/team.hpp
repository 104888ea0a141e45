#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "record/mpi/mpi_header.hpp"

namespace otfmill::record {

/// The recorders of all ranks, on a communicator of their own. They wait without spinning, so that the ranks that
/// still work have the cores.
class Team {
 public:
  /// Collective. If a rank is not being recorded, it never joins; so after `timeout_seconds` this ends the job. The
  /// ranks agree in `folder` on who says so.
  Team(std::uint32_t timeout_seconds, const std::string& folder);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() { PMPI_Comm_free(&comm_); }

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  void barrier() const;
  /// Collective: runs `step`, and returns whether no rank's threw. The first rank that failed calls `report`.
  bool all_succeed(const std::function<void()>& step, const std::function<void(const std::string&)>& report) const;

  using Words = std::vector<std::uint64_t>;
  void send(int receiver, const Words& words) const;
  [[nodiscard]] Words receive(int sender) const;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace otfmill::record
