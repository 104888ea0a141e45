#pragma once

// What an export says, apart from how a file format spells it.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace otfmill::view {

/// Processes, threads and counters share one run of ids, which starts at 1 and rises in the order of display.
using TrackId = std::uint32_t;

struct Track {
  enum class Kind : std::uint8_t { process, thread, counter };

  Kind kind{};
  TrackId id = 0;
  TrackId process = 0;
  std::string name;
  std::string unit{};  ///< Of a counter.
};

struct SliceName {
  std::string name;
  std::string category;
};

struct Outline {
  /// A track's id is its place here, plus 1.
  std::vector<Track> tracks;
  std::vector<SliceName> names;
};

struct FlowEnd {
  enum class Role : std::uint8_t {
    start,
    finish,
    /// A finish that is not later than its start, as happens where clocks disagree.
    early_finish,
  };

  std::uint64_t id = 0;
  Role role{};
};

/// Viewers list those of a slice's beginning and of its end together.
struct SliceArgument {
  std::string name;
  std::variant<std::uint64_t, std::int64_t, double, std::string> value;
};

/// Each function appends to `out`, and threads may share an encoder. Times are nanoseconds, and not negative.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  virtual void head(std::string& out) const = 0;
  /// `name` is in the outline's `names`.
  virtual void begin(std::string& out, TrackId thread, std::uint64_t time, std::uint32_t name,
                     std::span<const FlowEnd> flows, std::span<const SliceArgument> arguments) const = 0;
  virtual void end(std::string& out, TrackId thread, std::uint64_t time,
                   std::span<const SliceArgument> arguments) const = 0;
  virtual void instant(std::string& out, TrackId thread, std::uint64_t time, std::uint32_t name,
                       std::span<const FlowEnd> flows) const = 0;
  virtual void sample(std::string& out, TrackId counter, std::uint64_t time, double value) const = 0;
  [[nodiscard]] virtual std::string_view tail() const = 0;
};

/// The outline must outlive them.
std::unique_ptr<Encoder> make_perfetto_encoder(const Outline& outline);
std::unique_ptr<Encoder> make_chrome_encoder(const Outline& outline);

}  // namespace otfmill::view
