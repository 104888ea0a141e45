// What the devices do. docs/gpu.md has the columns.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>

#include "analysis/declaration.hpp"
#include "analysis/kept_names.hpp"
#include "match/launches.hpp"
#include "match/transfers.hpp"

namespace otfmill::analysis {

bool has_devices(const trace::Archive& archive);

struct CopySums {
  std::int64_t transfers = 0;
  base::Int128 bytes = 0;
  base::Int128 time = 0;
  /// The time in which some such copy and some kernel both run.
  base::Int128 overlap = 0;

  void add(const CopySums& more);
};

struct DeviceSums {
  bool has_events = false;
  std::int64_t kernels = 0;
  std::int64_t busy = 0;
  std::int64_t copying = 0;
  std::int64_t overlap = 0;
  std::array<CopySums, match::copy_directions> copies{};
};

struct KernelSums {
  std::int64_t calls = 0;
  base::Int128 time = 0;
  std::int64_t least = INT64_MAX;
  std::int64_t most = 0;
  match::LaunchDelays delays{};

  void add(const KernelSums& more);
};

struct GpuSums {
  std::vector<DeviceSums> devices;
  std::map<std::uint32_t, KernelSums> kernels;  ///< By name.
  std::uint64_t unfinished_kernels = 0;
  std::uint64_t unfinished_copies = 0;

  static auto fields(auto& it) { return std::tie(it.devices, it.kernels, it.unfinished_kernels, it.unfinished_copies); }
};

/// Follows the streams and threads of each process together, in time order. It holds about a chunk of each.
class DeviceUse final : public scan::Consumer {
 public:
  explicit DeviceUse(scan::Scanner& scanner);
  DeviceUse(const DeviceUse&) = delete;
  DeviceUse& operator=(const DeviceUse&) = delete;
  ~DeviceUse() override;

  /// Call it before the pass to get the delays from launch.
  void link_launches();

  void begin(const scan::ScanPlan& plan) override;
  void in_order(const scan::Piece& piece) override;
  std::string pack() override;
  void merge(std::string_view parcel, const scan::Renumbering& theirs) override;
  void finish() override;

  [[nodiscard]] const match::Devices& devices() const { return devices_; }
  [[nodiscard]] const GpuSums& sums() const { return sums_; }

 private:
  struct Activity;
  struct Track;
  struct Process;
  struct Edge;

  [[nodiscard]] bool is_selected_stream(const trace::Location* location) const;
  void read_hosts_and_streams(bool streams_too);
  void find_busy_edges(const scan::Piece& piece, Track& track, std::vector<Edge>& edges) const;
  void add_kernels(const scan::Piece& piece, Process& process);
  void add_copies(const scan::Piece& piece, Track& track, Process& process, std::vector<Edge>& edges);
  void advance(Process& process, std::int64_t until);
  void close(std::unique_ptr<Process>& process);

  const trace::Archive& archive_;
  const trace::Filter& filter_;
  const KeptNames& names_;
  match::Devices devices_;
  match::LaunchFinder launches_{archive_, devices_};
  bool links_ = false;
  std::vector<Track> tracks_;                        ///< By location.
  std::vector<std::unique_ptr<Process>> processes_;  ///< Null unless it is being read.
  std::mutex closing_;
  GpuSums sums_;
};

}  // namespace otfmill::analysis
