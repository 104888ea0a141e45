#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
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
  /// The part that lies in `other`; without length if there is none.
  [[nodiscard]] Window within(Window other) const {
    const std::int64_t start = std::max(from, other.from);
    return {start, std::max(start, std::min(to, other.to))};
  }
  [[nodiscard]] std::int64_t length() const { return to - from; }
  /// The same window, which is in nanoseconds, in the unit of a scan.
  [[nodiscard]] Window in(TimeUnit unit, const Clock& clock) const;
  bool operator==(const Window&) const = default;
};

/// The anchor's property in which a cut keeps its window: two numbers of nanoseconds, with a space between them.
constexpr std::string_view cut_window_property = "OTFMILL::CUT::WINDOW_NS";

/// The whole time, unless the archive is such a cut.
Window cut_window(const Archive& archive);

inline void widen(std::optional<Window>& span, Window more) {
  span = span ? Window{std::min(span->from, more.from), std::max(span->to, more.to)} : more;
}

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

  /// The name that analyses and views give a region, as a code of `Regions::names()`: its own, unless it is merged.
  [[nodiscard]] std::uint32_t name_of(std::size_t region) const {
    return region < merged_names.size() ? merged_names[region] : (*all_regions)[region].name;
  }

  Window window;                        ///< In nanoseconds.
  std::vector<std::uint8_t> locations;  ///< By index: 1 if it is kept.
  Choice regions;
  Choice members;
  const Regions* all_regions;
  std::vector<std::uint32_t> merged_names;  ///< By defined region. Empty if none is merged.
};

/// Gives 1 for each defined region whose recorded or demangled name a pattern matches. Throws `SelectionError`.
std::vector<std::uint8_t> mark_regions(const Archive& archive, std::span<const std::string> patterns);

}  // namespace otfmill::trace
