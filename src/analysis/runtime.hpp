#pragma once

#include <optional>
#include <vector>

#include "scan/scanner.hpp"

namespace otfmill::analysis {

struct RuntimeEnds {
  std::int64_t last_init_end = INT64_MIN;
  std::int64_t last_finalize_start = INT64_MIN;

  void merge(const RuntimeEnds& other, const scan::Renumbering& theirs);
};

/// Finds the time by which runs are compared: from the last end of MPI_Init to the last start of MPI_Finalize. The
/// first and last event stand in for those that are missing, and a window overrides them.
class Runtime final : public scan::Merging<RuntimeEnds> {
 public:
  explicit Runtime(const scan::Scanner& scanner);

  /// After the pass. Nothing if the selection has no events.
  [[nodiscard]] std::optional<trace::Window> span() const;

 private:
  enum class Role : std::uint8_t { none, init, finalize };

  void add(const scan::Piece& piece, RuntimeEnds& ends) const override;

  const scan::Scanner& scanner_;
  std::vector<Role> roles_;  ///< By defined region.
};

}  // namespace otfmill::analysis
