#pragma once

// Keeps messages, requests and collectives whole or out. They are matched by their order, so one half of a message in
// a cut would give every later one on its channel the wrong partner.

#include <cstdint>
#include <memory>
#include <vector>

#include "base/note.hpp"
#include "jobs/cut/operation_log.hpp"
#include "scan/scanner.hpp"

namespace otfmill::jobs {

class WholeOperations final : public scan::Consumer {
 public:
  explicit WholeOperations(const scan::Scanner& scanner);

  /// Whether the selection, or damage, can split an operation.
  static bool is_needed(const scan::Scanner& scanner);

  void in_order(const scan::Piece& piece) override;
  void finish() override;

  /// By location, the sorted positions of the records inside the window that are left out, and of those outside it
  /// that are moved to its edges.
  std::vector<std::vector<std::uint64_t>> exceptions;
  base::Notes notes;

 private:
  using Parties = std::vector<std::vector<ClosedOperations>>;

  void join_threads(const trace::Process& process);
  std::uint64_t decide(Parties& parties, bool lacks_a_party);

  const scan::Scanner& scanner_;
  std::vector<std::unique_ptr<OperationLog>> logs_;  ///< By location.
};

}  // namespace otfmill::jobs
