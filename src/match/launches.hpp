#pragma once

// Links kernels to the calls that launched them. No record does so, but Score-P may name a launch's call site or
// stream, and kernels that have one of those in common start in the order of their launches.

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/wide_sum.hpp"
#include "match/devices.hpp"
#include "scan/piece.hpp"

namespace otfmill::match {

/// The start of a launch, or of a kernel.
struct LaunchMark {
  static constexpr std::uint32_t none = UINT32_MAX;

  std::int64_t time = 0;
  std::uint32_t location = 0;
  std::uint32_t stream = none;  ///< A location's index.
  std::uint32_t kernel = none;  ///< A region; `none` for a launch.
  std::optional<std::uint64_t> call_site{};
};

/// Finds the marks of streams and of threads.
class LaunchFinder {
 public:
  LaunchFinder(const trace::Archive& archive, const Devices& devices);

  [[nodiscard]] bool knows_launches() const { return knows_launches_; }

  /// Takes a location's pieces in their order. `held` keeps a mark whose call site or stream may be yet to come.
  void find(const scan::Piece& piece, std::optional<LaunchMark>& held, std::vector<LaunchMark>& marks) const;

 private:
  [[nodiscard]] bool is_marked(std::uint32_t region, bool on_stream) const;
  [[nodiscard]] std::uint32_t stream_named_by(const AttributeValue& attribute) const;

  const trace::Locations& locations_;
  const Devices& devices_;
  std::vector<std::uint8_t> launches_;  ///< By defined region.
  bool knows_launches_ = false;
  std::vector<std::uint64_t> call_site_parameters_;
  std::vector<AttributeId> stream_attributes_;
};

/// From the start of launches to the start of their kernels.
struct LaunchDelays {
  std::int64_t kernels = 0;
  base::Int128 sum = 0;
  std::int64_t most = 0;

  void add(const LaunchDelays& more) { *this = {kernels + more.kernels, sum + more.sum, std::max(most, more.most)}; }
};

/// Takes the marks of one process in the order of their times.
class LaunchLinker {
 public:
  /// By region.
  using Delays = std::unordered_map<std::uint32_t, LaunchDelays>;

  /// A kernel that is not `counted` only takes up its launch.
  void add(const LaunchMark& mark, bool counted);

  /// Those of the queues in which every launch has met a later kernel, and every kernel a launch.
  [[nodiscard]] Delays delays() const;

 private:
  struct Queue {
    std::deque<std::int64_t> launches;
    Delays delays;
    bool sound = true;

    void add(const LaunchMark& mark, bool counted);
  };

  std::map<std::uint64_t, Queue> by_call_site_;
  std::map<std::uint32_t, Queue> by_stream_;
  /// For launches that name nothing. It holds only if all kernels run on one stream.
  Queue of_process_;
  bool launches_name_streams_ = false;
};

}  // namespace otfmill::match
