#pragma once

#include <array>

#include "base/note.hpp"
#include "scan/scanner.hpp"

namespace otfmill::match {

/// The selected threads and, since a message's partner may be anywhere, all others as peers.
std::vector<scan::Reach> all_threads(const scan::Scanner& scanner);

/// What matching could not make sense of.
enum class Oddity : std::uint8_t {
  lone_send,
  lone_receive,
  early_receive,
  early_collective,
  open_request,
  partial_collective,
  garbage_send,
  garbage_collective,
  unhandled,
  unissued,
  early_handler,
  garbage_issue,
};

struct Oddities {
  std::array<std::uint64_t, static_cast<std::size_t>(Oddity::garbage_issue) + 1> counts{};

  void add(Oddity oddity, std::uint64_t count = 1) { counts[static_cast<std::size_t>(oddity)] += count; }
  void add_if(bool happened, Oddity oddity) { add(oddity, happened ? 1 : 0); }
  void operator+=(const Oddities& more);
  /// Such as "3 sends without a receive".
  [[nodiscard]] base::Notes notes() const;
  /// All ranks call this. The leader gets the notes on their sum.
  [[nodiscard]] base::Notes notes(scan::Crew& crew) const;
};

}  // namespace otfmill::match
