#pragma once

#include <span>
#include <string>
#include <vector>

#include "trace/archive.hpp"

namespace otfmill::match {

/// Which streams make up a device, and which of their calls are kernels.
class Devices {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  /// A GPU as one process uses it.
  struct Device {
    std::string name;
    const trace::Location* first_stream;
  };

  explicit Devices(const trace::Archive& archive);

  [[nodiscard]] std::span<const Device> all() const { return devices_; }
  /// `none` unless the location is a stream.
  [[nodiscard]] std::uint32_t of(const trace::Location& location) const { return by_location_[location.index]; }

  /// Of a call on a stream. Barriers and marks of idle time are no kernels, nor are the OpenMP constructs inside a
  /// kernel.
  [[nodiscard]] bool is_kernel(std::uint32_t region, bool nested) const {
    if (region >= kinds_.size()) return regions_[region].role != RegionRole::artificial;
    return kinds_[region] == Kind::kernel || (kinds_[region] == Kind::construct && !nested);
  }

 private:
  enum class Kind : std::uint8_t { kernel, construct, no_work };

  const trace::Regions& regions_;
  std::vector<Device> devices_;
  std::vector<std::uint32_t> by_location_;
  std::vector<Kind> kinds_;  ///< By defined region.
};

}  // namespace otfmill::match
