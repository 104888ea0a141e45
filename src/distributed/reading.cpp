#include "distributed/reading.hpp"

#include "distributed/team_scan.hpp"

namespace otfmill::distributed {

std::unique_ptr<trace::Archive> open_archive(Team& team, const std::string& path, OpenOptions options) {
  trace::ArchiveHead head;
  team.leader_step([&] {
    if (!trace::packed_file_of(path)) head = trace::read_archive_head(path);
  });
  head = broadcast(team, head);
  std::unique_ptr<trace::Archive> archive;
  team.step([&] {
    // The temporary folder is not shared, so each rank unpacks a copy of its own.
    if (head.anchor_path.empty()) head = trace::read_archive_head(path);
    archive = std::make_unique<trace::Archive>(head, options);
  });
  return archive;
}

std::optional<analysis::Result> run(Team& team, const analysis::Start& start, const trace::Archive& archive,
                                    const ReadOptions& read) {
  TeamScan together(team, analysis::analysed_part(archive, read));
  std::optional<scan::Scanner> scanner;
  analysis::Step step;
  team.step([&] {
    together.join(scanner.emplace(archive, together.own));
    step = start(*scanner);
  });
  while (true) {
    std::unique_ptr<scan::ScanPlan> whole;
    team.leader_step([&] { whole = std::make_unique<scan::ScanPlan>(scanner->plan()); });
    const Share share = together.deal(whole.get());
    together.work([&] { scanner->run(plan_share(archive, share, scanner->threads()), together.own.progress); });
    together.merge();
    std::optional<analysis::Result> result;
    together.work([&] {
      scanner->finish();
      if (auto ready = team.leads() ? step() : std::nullopt)
        result = analysis::with_notes_of(*scanner, std::move(*ready));
    });
    if (broadcast(team, result.has_value())) return result;
    // The others add the consumers of the next pass, as the leader has.
    together.work([&] {
      if (!team.leads()) step();
    });
  }
}

}  // namespace otfmill::distributed
