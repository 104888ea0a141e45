#pragma once

#include <cstdint>
#include <vector>

#include "scan/scanner.hpp"

namespace otfmill::analysis {

constexpr std::string_view outside_name = "(outside any call)";

/// Regions often share a name or are merged, and analyses have a row for each name. This gives a region's, as a code of
/// `Regions::names()`, in one lookup.
class KeptNames {
 public:
  /// For the regions that the selection leaves out.
  static constexpr std::uint32_t dropped = UINT32_MAX;

  explicit KeptNames(const scan::Scanner& scanner)
      : outside(scanner.archive().regions().names()->code_of(outside_name)), filter_(scanner.filter()) {
    for (std::size_t region = 0; region < scanner.archive().regions().defined().size(); ++region)
      defined_.push_back(look_up(region));
  }

  /// The name of the time that no call owns.
  const std::uint32_t outside;

  std::uint32_t operator[](std::uint32_t region) const {
    return region < defined_.size() ? defined_[region] : look_up(region);
  }

 private:
  [[nodiscard]] std::uint32_t look_up(std::size_t region) const {
    return filter_.regions.keeps(region) ? filter_.name_of(region) : dropped;
  }

  const trace::Filter& filter_;
  std::vector<std::uint32_t> defined_;
};

}  // namespace otfmill::analysis
