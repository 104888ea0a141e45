#include "distributed/reading.hpp"

#include "distributed/shares.hpp"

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
  std::optional<scan::Scanner> scanner;
  analysis::Step step;
  team.step([&] { step = start(scanner.emplace(archive, ReadOptions{read.selection, team.threads(read.threads)})); });
  std::optional<analysis::Result> result;
  while (true) {
    std::vector<Share> shares;
    team.leader_step([&] { shares = share_locations(scanner->plan(), scanner->together(), team.size()); });
    const Share share = scatter(team, shares);
    std::string own;
    const auto read_share = [&](const Team::ProgressCallback& progress) {
      const scan::ScanPlan plan = plan_share(archive, share, scanner->threads());
      scanner->run(plan, progress);
      own = scanner->pack();
    };
    team.long_step(read_share, read.progress);
    std::vector<std::string> parcels = team.gather(own);
    const auto end_pass = [&] {
      scanner->merge(parcels);
      scanner->finish();
      if (auto ready = step()) result = analysis::with_notes_of(*scanner, std::move(*ready));
    };
    team.leader_step(end_pass);
    if (broadcast(team, result.has_value())) return result;
    // The next pass is planned from this one's results, which all ranks work out alike.
    parcels = broadcast(team, parcels);
    team.step([&] {
      if (!team.leads()) end_pass();
    });
  }
}

}  // namespace otfmill::distributed
