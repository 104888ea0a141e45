#include "record/journal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "otfmill/error.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {
namespace {

using Kind = JournalEntry::Kind;

struct EntrySyntax {
  std::string_view word;
  std::size_t numbers;  ///< At least.
};

/// In the order of `Kind`.
constexpr auto entry_syntax = std::to_array<EntrySyntax>({
    {"version", 1},     {"host", 0},    {"clock", 3},   {"rank", 3},   {"offset", 2},      {"thread", 0},
    {"string", 0},      {"region", 2},  {"counter", 1}, {"group", 3},  {"comm", 4},        {"comm_name", 1},
    {"end", 0},         {"process", 2}, {"peers", 0},   {"window", 1}, {"window_name", 1}, {"file", 0},
    {"file_handle", 2}, {"module", 0},  {"frame", 4},   {"call", 2},   {"sampling", 1},
});

constexpr std::int64_t most_ranks = std::int64_t{1} << 24;

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool escape = text[i] == '\\' && i + 1 < text.size();
    if (escape) ++i;
    plain.push_back(escape && text[i] == 'n' ? '\n' : text[i]);
  }
  return plain;
}

std::optional<JournalEntry> parse_entry(std::string_view line) {
  JournalEntry entry;
  if (const std::size_t tab = line.find('\t'); tab != std::string_view::npos) {
    entry.text = unescaped(line.substr(tab + 1));
    line = line.substr(0, tab);
  }
  const std::string_view word = line.substr(0, line.find(' '));
  const auto* syntax =
      std::find_if(entry_syntax.begin(), entry_syntax.end(), [&](const EntrySyntax& s) { return s.word == word; });
  if (syntax == entry_syntax.end()) return std::nullopt;
  entry.kind = static_cast<Kind>(syntax - entry_syntax.begin());

  const char* const end = line.data() + line.size();
  for (const char* next = line.data() + word.size(); next != end;) {
    const auto parsed = std::from_chars(next + 1, end, entry.numbers.emplace_back());
    if (*next != ' ' || parsed.ec != std::errc{}) return std::nullopt;
    next = parsed.ptr;
  }
  if (entry.numbers.size() < syntax->numbers) return std::nullopt;
  return entry;
}

bool is_below(std::int64_t number, auto limit) { return number >= 0 && number < static_cast<std::int64_t>(limit); }
bool is_none_or_below(std::int64_t number, std::size_t limit) { return number == -1 || is_below(number, limit); }

bool are_valid_runs(const RankRuns& runs, std::int64_t ranks) {
  if (runs.size() % 3 != 0) return false;
  std::int64_t members = 0;
  for (std::size_t i = 0; i < runs.size(); i += 3) {
    const std::int64_t first = runs[i];
    const std::int64_t steps = runs[i + 1] - 1;
    const std::int64_t stride = runs[i + 2];
    if (!is_below(first, ranks) || !is_below(steps, ranks) || stride < -ranks || stride > ranks) return false;
    if (!is_below(first + steps * stride, ranks)) return false;
    members += steps + 1;
  }
  return members <= ranks;
}

template <class Definition>
bool add_if(bool valid, std::vector<Definition>& list, Definition definition) {
  if (valid) list.push_back(std::move(definition));
  return valid;
}

template <class Named>
bool set_name(std::vector<Named>& list, JournalEntry& entry) {
  const bool valid = is_below(entry.numbers[0], list.size());
  if (valid) list[entry.numbers[0]].name = std::move(entry.text);
  return valid;
}

bool add_comm(JournalEntry& entry, Journal& journal) {
  const std::vector<std::int64_t>& n = entry.numbers;
  const auto flags = static_cast<CommFlags>(n.size() > 4 ? n[4] : 0);
  return add_if(is_none_or_below(n[0], journal.comms.size()) && is_below(n[1], journal.groups.size()) &&
                    is_none_or_below(n[2], journal.groups.size()),
                journal.comms, {n[0], n[1], n[2], n[3], flags, std::move(entry.text), ""});
}

bool add_module(const std::string& text, Journal& journal) {
  const std::size_t space = text.find(' ');
  return add_if(space != std::string::npos, journal.modules, {text.substr(space + 1), text.substr(0, space)});
}

bool add_context(const Journal::Context& context, Journal& journal) {
  return add_if(is_none_or_below(context.parent, journal.contexts.size()) &&
                    is_none_or_below(context.region, journal.regions.size()) &&
                    is_none_or_below(context.module, journal.modules.size()),
                journal.contexts, context);
}

/// False, with nothing added, if the entry refers to something that the journal does not have.
bool add_entry(JournalEntry entry, Journal& journal) {
  const std::vector<std::int64_t>& n = entry.numbers;
  switch (entry.kind) {
    case Kind::version: journal.version = n[0]; return true;
    case Kind::process: journal.process = {n[0], n[1], std::move(entry.text)}; return true;
    case Kind::host: journal.host = std::move(entry.text); return true;
    case Kind::clock: journal.clock.push_back({n[0], n[1], n[2]}); return true;
    case Kind::offset: journal.offsets.push_back({n[0], n[1]}); return true;
    case Kind::thread: ++journal.threads; return true;
    case Kind::string: journal.strings.push_back(std::move(entry.text)); return true;
    case Kind::end: journal.ended = true; return true;
    case Kind::rank:
      if (journal.ranks != 0 || n[1] > most_ranks || !is_below(n[0], n[1]) || !is_below(n[2], n[0] + 1)) return false;
      journal.rank = n[0];
      journal.ranks = n[1];
      journal.clock_leader = n[2];
      return true;
    case Kind::region:
      journal.regions.push_back({std::move(entry.text), static_cast<Paradigm>(n[0]), static_cast<RegionRole>(n[1])});
      return true;
    case Kind::counter:
      if (!is_below(n[0], journal.strings.size())) return false;
      journal.counters.push_back({std::move(entry.text), journal.strings[n[0]]});
      return true;
    case Kind::group: return add_if(are_valid_runs(n, journal.ranks), journal.groups, n);
    case Kind::comm: return add_comm(entry, journal);
    case Kind::comm_name: return set_name(journal.comms, entry);
    case Kind::peers: return add_if(are_valid_runs(n, journal.ranks), journal.peers, n);
    case Kind::window: return add_if(is_below(n[0], journal.comms.size()), journal.windows, {n[0], ""});
    case Kind::window_name: return set_name(journal.windows, entry);
    case Kind::file: journal.files.push_back(std::move(entry.text)); return true;
    case Kind::module: return add_module(entry.text, journal);
    case Kind::frame: return add_context({n[0], -1, n[1], n[2], n[3]}, journal);
    case Kind::call: return add_context({n[0], n[1]}, journal);
    case Kind::sampling: return add_if(n[0] > 0, journal.sampling_periods, n[0]);
    case Kind::file_handle:
      return add_if(is_below(n[0], journal.files.size()) && is_below(n[1], journal.comms.size()), journal.file_handles,
                    {n[0], n[1]});
  }
  return false;
}

}  // namespace

std::string JournalEntry::line() const {
  std::string line(entry_syntax.at(static_cast<std::size_t>(kind)).word);
  for (const std::int64_t number : numbers) line += " " + std::to_string(number);
  if (!text.empty()) line.push_back('\t');
  for (const char character : text) {
    if (character == '\n' || character == '\\') line.push_back('\\');
    line.push_back(character == '\n' ? 'n' : character);
  }
  return line + "\n";
}

RankRuns to_runs(const std::vector<int>& ranks) {
  RankRuns runs;
  for (std::size_t first = 0; first < ranks.size();) {
    const int stride = first + 1 < ranks.size() ? ranks[first + 1] - ranks[first] : 1;
    std::size_t end = first + 1;
    while (end < ranks.size() && ranks[end] - ranks[end - 1] == stride) ++end;
    runs.insert(runs.end(), {ranks[first], static_cast<std::int64_t>(end - first), stride});
    first = end;
  }
  return runs;
}

std::vector<std::uint64_t> from_runs(const RankRuns& runs) {
  std::vector<std::uint64_t> ranks;
  for (std::size_t i = 0; i < runs.size(); i += 3) {
    for (std::int64_t step = 0; step < runs[i + 1]; ++step) ranks.push_back(runs[i] + step * runs[i + 2]);
  }
  return ranks;
}

bool Journal::defines(IdSpace space, std::uint64_t id) const {
  switch (space) {
    case IdSpace::string: return id < strings.size();
    case IdSpace::attribute: return id < fixed_attributes.size();
    case IdSpace::parameter: return id < fixed_parameters.size();
    case IdSpace::region: return id < regions.size();
    case IdSpace::metric: return id < counters.size();
    case IdSpace::comm: return id < comms.size();
    case IdSpace::group: return id < peers.size();
    case IdSpace::rma_win: return id < windows.size();
    case IdSpace::io_paradigm: return id == mpi_io.value;
    case IdSpace::io_file: return id < files.size();
    case IdSpace::io_handle: return id < file_handles.size();
    case IdSpace::calling_context: return id < contexts.size();
    case IdSpace::interrupt_generator: return id < sampling_periods.size();
    default: return false;
  }
}

Journal parse_journal(std::string_view text, const std::string& path) {
  Journal journal;
  journal.comms.resize(self_comm.value + 1);
  for (std::size_t number = 1; text.find('\n') != std::string_view::npos; ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    std::optional<JournalEntry> entry = parse_entry(line);
    const bool is_version = entry && entry->kind == Kind::version;
    if (is_version && entry->numbers[0] > unfinished_version) {
      throw UnsupportedError(path + ": this recording has version " + std::to_string(entry->numbers[0]) +
                             ", which needs a newer otfmill");
    }
    if (!entry || is_version != (number == 1) || !add_entry(std::move(*entry), journal)) {
      journal.damage = path + ": line " + std::to_string(number) + " is corrupt";
      return journal;
    }
    journal.whole_bytes += line.size() + 1;
  }
  if (!journal.usable()) journal.damage = path + ": the journal is truncated";
  return journal;
}

}  // namespace otfmill::record
