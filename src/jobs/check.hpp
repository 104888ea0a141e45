#pragma once

#include <cstdint>
#include <string>

#include "base/note.hpp"
#include "otfmill/options.hpp"
#include "trace/archive.hpp"

namespace otfmill::jobs {

struct CheckReport {
  std::uint64_t events = 0;
  std::uint64_t locations = 0;
  trace::Findings findings;
  base::Notes warnings;
};

/// Decodes all that is selected. If the archive is being salvaged, this finds all damage; if not, it throws at the
/// first.
CheckReport check(const trace::Archive& archive, const ReadOptions& options = {});

/// Finds all damage, whether or not the archive was opened for salvaging.
CheckReport check_whole(const trace::Archive& archive, const ReadOptions& options);

std::string check_text(const trace::Archive& archive, const CheckReport& report);

}  // namespace otfmill::jobs
