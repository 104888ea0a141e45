#pragma once

// The files of a recording that is under way, or that died. This is a stored format, described in
// docs/recording-at-scale.md: later releases must open it, so any change needs a new `unfinished_version`.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "format/active_message_encoding.hpp"
#include "format/archive_paths.hpp"
#include "format/mpi_encoding.hpp"
#include "otfmill/value.hpp"

namespace otfmill::record {

constexpr std::int64_t unfinished_version = 3;

constexpr std::string_view damaged_prefix = "damaged-";
/// What a process keeps in the output folder before MPI has started has a name that begins with this.
constexpr std::string_view starting_prefix = ".starting-";

/// Numbered as Score-P does, so that a rank's first thread has the rank as its id.
constexpr LocationId location_of(std::int64_t rank, std::uint32_t thread) {
  return {std::uint64_t{thread} << 32 | static_cast<std::uint64_t>(rank)};
}

struct RecordingPaths {
  std::string directory;

  [[nodiscard]] format::ArchivePaths archive() const { return {directory + "/traces"}; }
  [[nodiscard]] std::string unfinished() const { return directory + "/traces.unfinished"; }
  [[nodiscard]] std::string process(std::int64_t rank) const { return unfinished() + "/" + std::to_string(rank); }
  /// Where `recover` keeps the files of a rank that it could not use whole.
  [[nodiscard]] std::string damaged(std::int64_t rank) const {
    return archive().stem + "/" + std::string(damaged_prefix) + std::to_string(rank);
  }
  /// The one process that manages to remove this file warns of a failure, on behalf of all.
  [[nodiscard]] std::string warning_token() const { return unfinished() + "/no-warning-yet"; }
};

struct ProcessPaths {
  std::string folder;

  [[nodiscard]] std::string journal() const { return folder + "/journal"; }
  [[nodiscard]] std::string heartbeat() const { return folder + "/heartbeat"; }
  [[nodiscard]] std::string full_chunks(std::uint32_t thread) const { return file(thread, ".chunks"); }
  [[nodiscard]] std::string tail(std::uint32_t thread) const { return file(thread, ".tail"); }

 private:
  [[nodiscard]] std::string file(std::uint32_t thread, const char* extension) const {
    return folder + "/" + std::to_string(thread) + extension;
  }
};

/// The least that OTF2 allows, so that a thread's buffer stays in the cache.
constexpr std::uint64_t event_chunk_bytes = std::uint64_t{256} << 10;

/// A tail file is this header and the chunk that the thread is filling. The thread writes to it through a shared
/// mapping, so the kernel keeps what it holds however the process ends.
struct alignas(64) TailHeader {
  std::uint64_t end;            ///< Where the last whole event ends, as an offset in the finished event file.
  std::uint64_t flushed_ticks;  ///< The time of the last event in the full chunks.
  std::uint64_t cut_short;      ///< 1 if the recording stopped while the program went on.
  std::uint64_t journal_bytes;  ///< How much of the journal the events may refer to. 0 in version 1.
  std::uint64_t unmapped;       ///< 1 if the thread writes to private memory, of which the file is a periodic copy.
  std::uint64_t thread_ended;   ///< 1 if the thread ended before its process.
};
constexpr std::uint64_t tail_file_bytes = sizeof(TailHeader) + event_chunk_bytes;

/// Every process has these two first among its communicators.
constexpr CommId world_comm{0};
constexpr CommId self_comm{1};

constexpr IoParadigmId mpi_io{0};
constexpr InterruptGeneratorId sampling_timer{0};

/// Attributes and parameters have the same ids in all processes: their positions in these lists.
struct FixedAttribute {
  std::string_view name;
  ValueType type;
};

constexpr std::array<FixedAttribute, 17> fixed_attributes = {{
    {format::active_message::attribute::id, ValueType::uint64},
    {format::active_message::attribute::handler, ValueType::region},
    {format::active_message::attribute::bytes, ValueType::uint64},
    {format::active_message::attribute::destination, ValueType::uint32},
    {format::active_message::attribute::parent, ValueType::uint64},
    {format::active_message::attribute::next, ValueType::uint32},
    {format::active_message::attribute::messages, ValueType::uint64},
    {format::active_message::attribute::sent, ValueType::uint64},
    {format::active_message::attribute::handled, ValueType::uint64},
    {format::active_message::attribute::pending_bytes, ValueType::uint64},
    {"internal", ValueType::uint8},
    {"failed_polls", ValueType::uint64},
    {format::mpi::attribute::probe_sender, ValueType::uint32},
    {format::mpi::attribute::probe_communicator, ValueType::comm},
    {format::mpi::attribute::matched_probe, ValueType::uint8},
    {format::mpi::attribute::posted_earlier, ValueType::uint8},
    {format::mpi::attribute::neighbour_sources, ValueType::group},
}};

struct FixedParameter {
  std::string_view name;
  ParameterType type;
};

constexpr std::array<FixedParameter, 5> fixed_parameters = {{
    {format::active_message::parameter::issued, ParameterType::uint64},
    {format::active_message::parameter::forwarded, ParameterType::uint64},
    {format::active_message::parameter::flushed, ParameterType::uint64},
    {"note", ParameterType::string},
    {format::mpi::probe_parameter, ParameterType::uint64},
}};

/// A name that is not in the list does not compile.
consteval std::uint32_t position_of(const auto& list, std::string_view name) {
  std::uint32_t position = 0;
  while (list.at(position).name != name) ++position;
  return position;
}

consteval AttributeId attribute_id(std::string_view name) { return {position_of(fixed_attributes, name)}; }
consteval ParameterId parameter_id(std::string_view name) { return {position_of(fixed_parameters, name)}; }

}  // namespace otfmill::record
