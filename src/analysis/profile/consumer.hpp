#pragma once

#include <mutex>

#include "analysis/kept_names.hpp"
#include "analysis/profile/layout.hpp"
#include "analysis/profile/sums.hpp"

namespace otfmill::analysis {

/// Sums the owners of time. Memory grows with the rows of the result, since a process joins the totals once it is read.
class Profiler final : public scan::Consumer {
 public:
  Profiler(scan::Scanner& scanner, const ProfileSettings& settings);

  void begin(const scan::ScanPlan& plan) override;
  std::unique_ptr<scan::Worker> make_worker(unsigned thread) override;
  std::string pack() override { return base::pack(std::exchange(sums_, no_sums())); }
  void merge(std::string_view parcel, const scan::Renumbering& theirs) override {
    sums_.merge(base::unpack<ProfileSums>(parcel), theirs);
  }
  void finish() override;

  [[nodiscard]] const ProfileLayout& layout() const { return layout_; }
  [[nodiscard]] const ProfileSums& sums() const { return sums_; }

 private:
  class PieceSummer;

  [[nodiscard]] ProfileSums no_sums() const;

  const scan::Scanner& scanner_;
  ProfileLayout layout_;
  const KeptNames& names_;
  std::vector<std::vector<Value>> readings_;  ///< By location and counter: the last sample, if there was one.
  std::mutex adding_;
  std::vector<std::uint64_t> pieces_left_;  ///< By group.
  ProfileSums sums_;
};

}  // namespace otfmill::analysis
