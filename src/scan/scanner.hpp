#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "base/note.hpp"
#include "scan/crew.hpp"
#include "scan/scan.hpp"
#include "scan/scratch.hpp"

namespace otfmill::scan {

/// Reads a selection of a trace for any set of consumers. Each pass feeds those that were added since the last.
class Scanner {
 public:
  /// The archive must outlive it. Throws `SelectionError` or `UsageError`.
  Scanner(const trace::Archive& archive, const ReadOptions& read)
      : Scanner(archive, read, trace::Filter(archive, read.selection)) {}
  /// With `filter` in place of the selection.
  Scanner(const trace::Archive& archive, const ReadOptions& read, trace::Filter filter, DecodeOptions options = {});

  [[nodiscard]] const trace::Archive& archive() const { return archive_; }
  [[nodiscard]] const trace::Filter& filter() const { return filter_; }
  /// What the user asked for.
  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] unsigned threads() const { return threads_; }

  [[nodiscard]] Scratch& scratch() const { return *scratch_; }
  [[nodiscard]] Crew& crew() const { return *crew_; }
  /// Makes this one of several MPI ranks that share each pass.
  void join(std::unique_ptr<Crew> crew) { crew_ = std::move(crew); }

  /// Between passes: runs `work(index, thread)` for each index below `count`, which together load about `bytes` from
  /// scratch.
  void in_parallel(std::size_t count, std::uint64_t bytes,
                   const std::function<void(std::size_t, unsigned)>& work) const;

  /// For long work that only one thread can do, and that loads about `bytes` from scratch. It is put off until a pass
  /// without consumers, which does all such work side by side. The result tells whether it is done.
  const bool& defer(std::uint64_t bytes, std::function<void()> work);

  /// Makes a consumer for the next pass. It lives as long as the scanner.
  template <class Made, class... Arguments>
  Made& add(Arguments&&... arguments) {
    auto made = std::make_shared<Made>(*this, std::forward<Arguments>(arguments)...);
    owned_.push_back(made);
    if constexpr (std::is_base_of_v<Consumer, Made>) enlist(*made);
    return *made;
  }

  /// The same, but all who ask get one and the same. It may also be something that is worked out from consumers.
  template <class Made>
  Made& shared() {
    if (const auto found = shared_.find(typeid(Made)); found != shared_.end())
      return *static_cast<Made*>(found->second);
    Made& made = add<Made>();
    shared_[typeid(Made)] = &made;
    return made;
  }

  template <class Made>
  [[nodiscard]] bool has_shared() const {
    return shared_.contains(typeid(Made));
  }

  /// One pass: `run(plan())`, then `finish()`.
  void scan();

  // The steps of a pass, for MPI ranks that share it.
  [[nodiscard]] ScanPlan plan() const;
  /// By location: those with the same number must be read by the same rank. Empty if it does not matter.
  [[nodiscard]] std::vector<std::uint32_t> together() const;
  [[nodiscard]] bool may_split_locations() const;
  [[nodiscard]] bool needs_owners() const;
  void prepare();
  void run(const ScanPlan& plan, const ProgressCallback& progress);
  /// Gives up this rank's partial results.
  std::string pack();
  /// Whether `merge` is needed on all ranks, and not only on the leader.
  [[nodiscard]] bool merges_everywhere() const;
  /// Takes those of all ranks, this one's too.
  void merge(std::span<const std::string> parcels);
  void finish();

  /// The findings are those of all passes, and the rest is of the one that read the most.
  [[nodiscard]] const ScanReport& report() const { return report_; }
  /// By process: whether damage has taken events of the selection from it, so that it must not be compared with the
  /// others. If that leaves none to compare, all count as sound.
  [[nodiscard]] std::vector<bool> damaged_processes() const;
  /// What every command says of the trace and the selection.
  [[nodiscard]] base::Notes warnings() const;
  /// The warnings, and what else may distort an analysis.
  [[nodiscard]] base::Notes notes() const;
  /// The times of the selection's first and last event, whatever the window, since the length that a trace declares is
  /// often wrong. It reads each location's first and last chunk, apart from any pass.
  [[nodiscard]] std::optional<trace::Window> find_span() const;
  /// For long work between passes: lets the user stop it.
  void keep_alive() const;

 private:
  struct Deferred {
    std::uint64_t bytes;
    std::function<void()> work;
    bool is_done = false;
  };

  void enlist(Consumer& consumer);
  void do_deferred();

  const trace::Archive& archive_;
  Selection selection_;
  trace::Filter filter_;
  DecodeOptions options_;
  unsigned threads_;
  ProgressCallback progress_;
  std::unique_ptr<Scratch> scratch_;
  std::unique_ptr<Crew> crew_ = std::make_unique<Crew>();
  std::vector<std::shared_ptr<void>> owned_;
  std::map<std::type_index, void*> shared_;
  std::vector<Consumer*> waiting_;
  std::deque<Deferred> deferred_;
  ScanReport pass_;
  ScanReport report_;
};

}  // namespace otfmill::scan
