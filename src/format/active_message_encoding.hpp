#pragma once

// How active messages are stored in standard OTF2 records. The recorder writes this and the tables read it.
//
// A reader finds the parameters and attributes below by name; their ids vary from trace to trace, and any of them
// may be undefined in a trace. No MPI record is used, so the matching of MPI messages is not disturbed.
//
//   What happened        Event                                         Its attribute list
//   a message is issued  ParameterUnsignedInt(`issued`, id)            `handler`, `bytes`, [`destination`], [`parent`]
//   it is forwarded      ParameterUnsignedInt(`forwarded`, id)         `next`
//   its handler begins   Enter(the handler's region)                   `id`
//   its handler ends     the Leave that ends that call                 none
//   a buffer is flushed  ParameterUnsignedInt(`flushed`, its bytes)    `destination`, `messages`
//   a barrier begins     Enter(the region named `barrier_region`)      `sent`, `handled`, `pending_bytes`
//   the barrier ends     the Leave that ends that call                 `sent`, `handled`, `pending_bytes`
//
// - A handler's run is any Enter with the attribute `id`, and a barrier is any Enter with the attribute `sent`. Other
//   calls nest inside both, handlers included, so their Leaves are found by depth. A run that died has no Leave. The
//   Leave of a barrier has no attributes if the recording was switched off or ended inside the barrier.
// - Ids are unique in the job, never 0 and below 2^53. They mean nothing else to a reader.
// - Ranks are those of MPI_COMM_WORLD. The origin of a message is the rank of the location that issued it.
// - A broadcast has no `destination`, and one handler run for each rank that it reached, all with the same id.
// - Levels can be switched during a run, and a trace can be cut. So an id that was issued may have no handler run,
//   and an id that was forwarded or handled may have no issue.

#include <string_view>

namespace otfmill::format::active_message {

/// Parameters, all of type uint64.
namespace parameter {
constexpr std::string_view issued = "active_message.issued";
constexpr std::string_view forwarded = "active_message.forwarded";
constexpr std::string_view flushed = "active_message.flushed";
}  // namespace parameter

namespace attribute {
/// uint64: the message whose handler runs.
constexpr std::string_view id = "active_message.id";
/// region: the handler that is to run. The region's name is the handler's name.
constexpr std::string_view handler = "active_message.handler";
/// uint64: the size of the message, as the runtime counts it.
constexpr std::string_view bytes = "active_message.bytes";
/// uint32: the rank that is to handle the message, or that the flushed buffer goes to.
constexpr std::string_view destination = "active_message.destination";
/// uint64: the message in whose handler this one was issued. Absent if there is none, or if it was not traced.
constexpr std::string_view parent = "active_message.parent";
/// uint32: the rank that the message is passed on to.
constexpr std::string_view next = "active_message.next";
/// uint64: how many messages the flushed buffer holds.
constexpr std::string_view messages = "active_message.messages";
/// uint64: how many messages this rank has sent so far, by the runtime's own count.
constexpr std::string_view sent = "active_message.sent";
/// uint64: how many it has handled so far, likewise.
constexpr std::string_view handled = "active_message.handled";
/// uint64: the bytes that wait in its buffers.
constexpr std::string_view pending_bytes = "active_message.pending_bytes";
}  // namespace attribute

/// Of paradigm `user` and role `barrier`.
constexpr std::string_view barrier_region = "active_message.barrier";

}  // namespace otfmill::format::active_message
