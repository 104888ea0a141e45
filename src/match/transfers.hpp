#pragma once

// One-sided operations and device copies, each joined with its completion. Score-P writes a copy as a Get or a Put
// between the host's thread and the device's stream.

#include <array>
#include <functional>
#include <string_view>

#include "match/open_operations.hpp"

namespace otfmill::match {

enum class Direction : std::uint8_t { host_to_device, device_to_host, device_to_device, put, get, atomic };

constexpr std::array<std::string_view, 6> direction_names{
    "host_to_device", "device_to_host", "device_to_device", "put", "get", "atomic"};
/// So many directions, from the first, are those of device copies.
constexpr std::size_t copy_directions = 3;

struct Transfer : JoinedOperation {
  Direction direction{};
  const trace::Location* peer = nullptr;

  [[nodiscard]] bool is_copy() const { return static_cast<std::size_t>(direction) < copy_directions; }
};

/// Takes the pieces of one location in their order.
class TransferJoiner {
 public:
  using Visit = std::function<void(const Transfer&)>;

  static scan::EventKinds kinds();

  /// Visits the transfers that end in the piece, and those that are now known never to end.
  void join(const trace::Archive& archive, const scan::Piece& piece, bool with_calls, const Visit& visit);

  /// The earliest start of a device copy that is yet to be visited.
  [[nodiscard]] std::int64_t earliest_open_copy() const;

 private:
  OpenOperations<Transfer> open_;
};

}  // namespace otfmill::match
