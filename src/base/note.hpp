#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace otfmill::base {

/// What the reader of a result should know about it. The text may hold names from the trace, as they are.
struct Note {
  /// Up to `remark`, the gravest first.
  enum class Kind : std::uint8_t {
    missing,     ///< Ranks or threads whose events are lost.
    damage,      ///< Where a file is broken.
    anomaly,     ///< What is odd about the events.
    distortion,  ///< Why figures may mislead: skewed clocks, unmatched messages, the tracer's own time.
    assumption,  ///< What was guessed, or left out.
    remark,      ///< What a figure means, or a total.
    no_data,     ///< Why a table has no rows.
    headline,    ///< What text shows before the table.
    failure,     ///< A limit that the user set is exceeded.
  };

  Kind kind{};
  std::string text;

  /// Warnings are about the trace, whatever is asked of it. The other notes belong to one result.
  [[nodiscard]] bool is_warning() const { return kind <= Kind::anomaly; }

  bool operator==(const Note&) const = default;
};

using Notes = std::vector<Note>;

/// Adds those of `more` that are not there yet.
inline void append(Notes& notes, const Notes& more) {
  for (const Note& note : more) {
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
  }
}

inline bool has_kind(const Notes& notes, Note::Kind kind) {
  return std::ranges::find(notes, kind, &Note::kind) != notes.end();
}

enum class Which : std::uint8_t { all, warnings, others };

inline std::vector<std::string> texts_of(std::span<const Note> notes, Which which = Which::all) {
  std::vector<std::string> texts;
  for (const Note& note : notes) {
    if (which == Which::all || note.is_warning() == (which == Which::warnings)) texts.push_back(note.text);
  }
  return texts;
}

}  // namespace otfmill::base
