#pragma once

#include <cstdint>
#include <vector>

#include "trace/filter.hpp"

namespace otfmill::analysis {

/// Regions often share a name, and analyses have a row for each name. This gives a region's, as a code of
/// `Regions::names()`, in one lookup.
class KeptNames {
 public:
  /// For the regions that the selection leaves out.
  static constexpr std::uint32_t dropped = UINT32_MAX;

  KeptNames(const trace::Regions& regions, const trace::Choice& choice) : regions_(regions), choice_(choice) {
    for (std::size_t region = 0; region < regions.defined().size(); ++region) defined_.push_back(look_up(region));
  }

  std::uint32_t operator[](std::uint32_t region) const {
    return region < defined_.size() ? defined_[region] : look_up(region);
  }

 private:
  [[nodiscard]] std::uint32_t look_up(std::size_t region) const {
    return choice_.keeps(region) ? regions_[region].name : dropped;
  }

  const trace::Regions& regions_;
  const trace::Choice& choice_;
  std::vector<std::uint32_t> defined_;
};

}  // namespace otfmill::analysis
