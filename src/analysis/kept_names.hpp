#pragma once

#include <cstdint>
#include <vector>

#include "scan/scanner.hpp"

namespace otfmill::analysis {

constexpr std::string_view outside_name = "(outside any call)";

/// Regions often share a name, and analyses have a row for each name. This gives a region's, as a code of
/// `Regions::names()`, in one lookup.
class KeptNames {
 public:
  /// For the regions that the selection leaves out.
  static constexpr std::uint32_t dropped = UINT32_MAX;

  explicit KeptNames(const scan::Scanner& scanner)
      : outside(scanner.archive().regions().names()->code_of(outside_name)),
        regions_(scanner.archive().regions()),
        choice_(scanner.filter().regions) {
    for (std::size_t region = 0; region < regions_.defined().size(); ++region) defined_.push_back(look_up(region));
  }

  /// The name of the time that no call owns.
  const std::uint32_t outside;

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
