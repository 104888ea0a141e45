#include "record/mpi/finish.hpp"

#include <cstring>
#include <exception>
#include <optional>

#include "otfmill/error.hpp"
#include "record/archive_assembly.hpp"
#include "record/file_system.hpp"
#include "record/live/system.hpp"

namespace otfmill::record {
namespace {

using Words = Team::Words;

/// Rank 0 asks this many ranks ahead for their journals, which hides their delay and bounds what it holds.
constexpr int ranks_asked_ahead = 16;

/// What a rank tells rank 0.
struct ProcessSummary {
  std::string journal;
  EventTotals totals;
};

Words to_words(const ProcessSummary& summary) {
  const std::vector<std::uint64_t>& events = summary.totals.events;
  Words words = {summary.totals.end_ticks, events.size(), summary.journal.size()};
  words.insert(words.end(), events.begin(), events.end());
  const std::size_t text = words.size();
  words.resize(text + summary.journal.size() / sizeof(std::uint64_t) + 1);
  std::memcpy(&words[text], summary.journal.data(), summary.journal.size());
  return words;
}

ProcessSummary summary_from(const Words& words) {
  const std::uint64_t* const events = &words[3];
  const std::uint64_t* const text = events + words[1];
  return {{reinterpret_cast<const char*>(text), words[2]}, {{events, text}, words[0]}};
}

Words to_words(const LocalDefinitions& definitions) {
  Words words = {definitions.offsets.size()};
  for (const definition::ClockOffset& offset : definitions.offsets)
    words.insert(words.end(), {offset.time.value, static_cast<std::uint64_t>(offset.offset)});
  for (const definition::MappingTable& table : definitions.tables) {
    words.insert(words.end(), {static_cast<std::uint64_t>(table.mapping_type), table.id_map.size()});
    for (const IdMapping& mapping : table.id_map) words.push_back(mapping.global);
  }
  return words;
}

LocalDefinitions definitions_from(const Words& words) {
  LocalDefinitions definitions;
  auto next = words.begin();
  definitions.offsets.resize(*next++);
  for (definition::ClockOffset& offset : definitions.offsets) {
    offset.time = {*next++};
    offset.offset = static_cast<std::int64_t>(*next++);
  }
  while (next != words.end()) {
    definition::MappingTable& table = definitions.tables.emplace_back();
    table.mapping_type = static_cast<MappingType>(*next++);
    for (std::uint64_t local = 0, count = *next++; local < count; ++local) table.id_map.push_back({local, *next++});
  }
  return definitions;
}

class Finish {
 public:
  Finish(const Team& team, const RecordingPaths& paths) : team_(team), paths_(paths) {}

  void write_events() {
    const std::string path = journal_path(team_.rank());
    own_.journal = read_text(path);
    make_folders(paths_.archive().stem);
    const ProcessEvents events = write_event_files(paths_, team_.rank(), parse_journal(own_.journal, path));
    if (!events.losses.empty()) throw DamageError(events.losses.front());
    own_.totals = events.totals;
  }

  void write_definitions() {
    write_local_definitions(paths_, team_.rank(), own_.totals.events.size(), team_.rank() == 0 ? assemble() : ask());
  }

  void write_anchor() {
    if (!assembly_) return;
    assembly_->write("");
    for (const std::string& warning : assembly_->symbols().warnings()) warn(warning);
  }

 private:
  [[nodiscard]] std::string journal_path(int rank) const { return ProcessPaths{paths_.process(rank)}.journal(); }

  [[nodiscard]] LocalDefinitions ask() const {
    std::ignore = team_.receive(0);
    team_.send(0, to_words(own_));
    return definitions_from(team_.receive(0));
  }

  LocalDefinitions assemble() {
    LocalDefinitions own = add(0, own_);
    for (int rank = 1, asked = 0; rank < team_.size(); ++rank) {
      while (asked < std::min(rank + ranks_asked_ahead, team_.size() - 1)) team_.send(++asked, {});
      team_.send(rank, to_words(add(rank, summary_from(team_.receive(rank)))));
    }
    if (failure_) std::rethrow_exception(failure_);
    return own;
  }

  /// A failure is kept for later, since every rank needs its answer.
  LocalDefinitions add(int rank, const ProcessSummary& summary) {
    if (failure_) return {};
    try {
      const Journal journal = parse_journal(summary.journal, journal_path(rank));
      if (!assembly_) assembly_.emplace(paths_, journal);
      return assembly_->add_process(rank, journal, summary.totals);
    } catch (const std::exception&) {
      failure_ = std::current_exception();
      return {};
    }
  }

  const Team& team_;
  const RecordingPaths& paths_;
  ProcessSummary own_;
  std::optional<ArchiveAssembly> assembly_;  ///< On rank 0.
  std::exception_ptr failure_;
};

}  // namespace

void finish_together(const Team& team, const RecordingPaths& paths,
                     const std::function<void(const std::string&)>& report) {
  Finish finish(team, paths);
  for (const auto step : {&Finish::write_events, &Finish::write_definitions, &Finish::write_anchor}) {
    if (!team.all_succeed([&] { (finish.*step)(); }, report)) return;
  }
  // A launcher ends all ranks once one has exited with a failure, so none may go before the folder is tidy.
  if (team.all_succeed([&] { remove_tree(paths.process(team.rank())); }, warn))
    team.all_succeed([&] { team.rank() == 0 ? remove_tree(paths.unfinished()) : void(); }, warn);
}

}  // namespace otfmill::record
