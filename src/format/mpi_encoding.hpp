#pragma once

// What the recorder says of MPI beyond the records of OTF2 3.0. A reader finds these by name.

#include <cstdint>
#include <string_view>

namespace otfmill::format::mpi {

/// OTF2's own roots of a collective on an inter-communicator: the location itself, or another of its group.
constexpr std::uint32_t root_is_self = UINT32_MAX - 1;
constexpr std::uint32_t root_is_in_this_group = UINT32_MAX - 2;

/// A ParameterUnsignedInt of this parameter ends an MPI_Probe. Its value is the tag of the message that was found.
constexpr std::string_view probe_parameter = "mpi_probe";

namespace attribute {

/// Of a probe: a uint32 rank in the communicator, and the communicator.
constexpr std::string_view probe_sender = "probe_sender";
constexpr std::string_view probe_communicator = "probe_communicator";

/// On an MpiIrecvRequest: it stands in the probe that matched the message, so that call waited for the send.
constexpr std::string_view matched_probe = "matched_probe";
/// On an MpiIrecvRequest: the receive was posted while recording was off, and its send may be missing.
constexpr std::string_view posted_earlier = "posted_earlier";

/// On the end of a neighbourhood collective: the group that this rank receives from.
constexpr std::string_view neighbour_sources = "neighbour_sources";

}  // namespace attribute
}  // namespace otfmill::format::mpi
