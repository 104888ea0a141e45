#pragma once

#include <cstdint>

#include "otfmill/options.hpp"
#include "otfmill/table.hpp"

namespace otfmill {

class Trace;

/// What a profile has a row for.
enum class ProfileBy : std::uint8_t {
  name,     ///< Each name of a region.
  process,  ///< Each name in each process.
  thread,   ///< Each name on each location.
  path,     ///< Each node of the call tree.
};

struct ProfileOptions {
  ProfileBy by = ProfileBy::name;
  /// Unless 0, the time is split into this many equal bins, each with rows of its own.
  std::uint32_t bins = 0;
};

/// Where the time went: `name`, `calls`, `inclusive_ns`, `self_ns` and more, as docs/profile.md describes.
Table profile(const Trace& trace, const ProfileOptions& options = {}, const ReadOptions& read = {});

/// The profiles of two runs side by side, the largest change of self time first. Bins cannot be compared.
Table compare_profiles(const Trace& trace, const Trace& other, const ProfileOptions& options = {},
                       const ReadOptions& read = {});

}  // namespace otfmill
