#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "otfmill/options.hpp"
#include "trace/archive.hpp"

namespace otfmill::trace {

/// A closed interval of time.
struct Window {
  std::int64_t from = std::numeric_limits<std::int64_t>::min();
  std::int64_t to = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool contains(std::int64_t time) const { return from <= time && time <= to; }
  [[nodiscard]] bool overlaps(std::int64_t start, std::int64_t end) const { return start <= to && from <= end; }
  [[nodiscard]] bool is_whole() const { return *this == Window{}; }
  bool operator==(const Window&) const = default;
};

/// Which entries of a `Catalog` are kept.
struct Choice {
  std::vector<std::uint8_t> defined;  ///< Empty keeps all.
  bool placeholders = true;

  [[nodiscard]] bool keeps(std::size_t index) const {
    return index < defined.size() ? defined[index] != 0 : placeholders;
  }
  [[nodiscard]] bool is_whole() const { return defined.empty() && placeholders; }
};

/// A `Selection`, resolved against one archive.
struct Filter {
  /// Throws `SelectionError` or `UsageError`.
  explicit Filter(const Archive& archive, const Selection& selection = {});

  /// The window in the unit of a scan.
  [[nodiscard]] Window window_in(TimeUnit unit, const Clock& clock) const;

  Window window;                        ///< In nanoseconds.
  std::vector<std::uint8_t> locations;  ///< By index: 1 if it is kept.
  Choice regions;
  Choice members;
};

}  // namespace otfmill::trace
