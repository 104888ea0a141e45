#pragma once

// Lets a scan start in the middle of a location. A bookmark holds all that earlier chunks hand on to a later one, so
// the pieces are the same as those of a scan from the start, however odd the events are.

#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "scan/piece_maker.hpp"
#include "scan/scanner.hpp"

namespace otfmill::view {

class Bookmarks {
 public:
  using Threads = std::span<const trace::Location* const>;
  /// Called for several locations at once, and for each with its pieces in order. They have their owners' switches.
  using Visit = std::function<void(const scan::Piece& piece, unsigned thread)>;

  /// Reads all of `locations`, and leaves a bookmark before each chunk.
  Bookmarks(const scan::Scanner& scanner, Threads locations, const Visit& visit);

  /// Reads just the chunks that reach into the window. Thread-safe.
  void read(Threads locations, trace::Window window, const Visit& visit) const;
  /// The most bytes that this would read, beyond those of each location's first and last chunk.
  [[nodiscard]] std::uint64_t bytes_within(Threads locations, trace::Window window) const;

 private:
  /// The members of `LocationState` that change from chunk to chunk.
  static auto progress_of(scan::LocationState& it) {
    return std::tie(it.numbering, it.times, it.calls, it.fates, it.owners, it.events_read, it.damaged, it.after_damage,
                    it.rest_of_chunk_lost, it.depths_known);
  }
  using Progress = std::tuple<scan::EventNumbering, scan::TimeCheck, scan::CallStack, scan::Fates, scan::OwnerStack,
                              std::uint64_t, bool, bool, bool, bool>;

  struct Bookmark {
    std::uint64_t chunk = 0;
    trace::Window time;
    Progress before;
  };

  [[nodiscard]] std::span<const Bookmark> reaching(const trace::Location& location, trace::Window window) const;
  /// `at_chunk` is called before each chunk is decoded.
  void read_files(
      std::vector<scan::EventFile> files,
      const std::function<void(const scan::EventFile&, std::uint64_t chunk, scan::LocationState&)>& at_chunk,
      const Visit& visit) const;

  const trace::Archive& archive_;
  unsigned threads_;
  scan::Contents contents_{.calls = scan::CallDetail::checked, .owners = scan::OwnerDetail::switches};
  // By location.
  std::vector<scan::EventFile> files_;
  std::vector<std::vector<Bookmark>> bookmarks_;
};

}  // namespace otfmill::view
