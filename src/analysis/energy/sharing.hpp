#pragma once

#include "analysis/energy/ledger.hpp"
#include "analysis/energy/sensors.hpp"
#include "analysis/kept_names.hpp"

namespace otfmill::analysis {

struct SensorShares {
  /// Who got how much of its energy. Idleness comes first.
  std::vector<EnergyShare> shares;
  /// Those of its threads that have any events, by location.
  std::vector<std::uint32_t> present;

  static auto fields(auto& it) { return std::tie(it.shares, it.present); }
};

class SensorMerge;

/// Shares each sensor's energy among the calls on its threads.
class EnergySharer final : public scan::Consumer {
 public:
  EnergySharer(scan::Scanner& scanner, Sensors used);

  void begin(const scan::ScanPlan& plan) override;
  void process(const scan::Piece& piece) override;
  std::string pack() override;
  void merge(std::string_view parcel, const scan::Renumbering& theirs) override;
  void finish() override;

  const Sensors sensors;
  /// For each of the used sensors.
  std::vector<SensorShares> shares;

 private:
  const trace::Filter& filter_;
  const KeptNames& names_;
  std::vector<std::shared_ptr<SensorMerge>> merges_;
  /// By location: the merges that take its pieces, and its number in each.
  std::vector<std::vector<std::pair<SensorMerge*, std::uint32_t>>> merges_by_location_;
};

}  // namespace otfmill::analysis
