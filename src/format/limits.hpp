#pragma once

#include <algorithm>
#include <cstdint>

/// Input beyond these is refused. docs/damage.md states them for users.
namespace otfmill::format::limits {

constexpr std::uint64_t min_chunk_bytes = 64;
/// OTF2 itself stops at 16 MiB. A record lies within one chunk, so this bounds every list too.
constexpr std::uint64_t max_chunk_bytes = std::uint64_t{256} << 20;
constexpr std::uint64_t max_anchor_bytes = std::uint64_t{16} << 20;
constexpr std::uint64_t max_string_bytes = std::uint64_t{16} << 20;
constexpr std::uint64_t max_definitions = std::uint64_t{1} << 28;
constexpr std::uint64_t max_call_depth = std::uint64_t{1} << 22;
/// Calls that outlast the call in which they began, and wait for their Leaves. More are taken to have lost them.
constexpr std::uint64_t max_calls_set_aside = 256;
/// I/O operations or transfers of one location that wait for their completions. More are taken to have lost them.
constexpr std::uint64_t max_open_operations = std::uint64_t{1} << 18;
/// Of each kind: every one gets a placeholder that is kept.
constexpr std::uint64_t max_undefined_ids = std::uint64_t{1} << 20;

/// Of a tar or zip file. The ratio stops a small file from filling the disk.
constexpr std::uint64_t max_unpacked_bytes(std::uint64_t packed_bytes) {
  constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;
  return std::min(64 * gibibyte, gibibyte + 100 * packed_bytes);
}

}  // namespace otfmill::format::limits
