#pragma once

#include <optional>

#include "match/roles.hpp"

namespace otfmill::analysis {

struct RuntimeEnds {
  std::int64_t last_init_end = INT64_MIN;
  std::int64_t last_finalize_start = INT64_MIN;

  void merge(const RuntimeEnds& other, const scan::Renumbering& theirs);
};

/// Finds `match::measured_run` of the selected threads, without matching anything.
class Runtime final : public scan::Merging<RuntimeEnds> {
 public:
  explicit Runtime(scan::Scanner& scanner);

  /// After the pass. Nothing if the selection has no events.
  [[nodiscard]] std::optional<trace::Window> span() const;

 private:
  void add(const scan::Piece& piece, RuntimeEnds& ends) const override;

  const scan::Scanner& scanner_;
  const match::Roles& roles_;
};

}  // namespace otfmill::analysis
