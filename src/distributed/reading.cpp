#include "distributed/reading.hpp"

#include "distributed/parcel.hpp"

namespace otfmill::distributed {

template <>
struct Fields<trace::ArchiveHead> {
  static auto of(auto& it) { return std::tie(it.anchor_path, it.anchor, it.definitions, it.markers); }
};

template <>
struct Fields<trace::Damage> {
  static auto of(auto& it) { return std::tie(it.path, it.fault.kind, it.fault.offset, it.fault.cause, it.loss); }
};

template <>
struct Fields<scan::ScanReport> {
  static auto of(auto& it) { return std::tie(it.events, it.findings.anomalies, it.findings.damage, it.threads); }
};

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

scan::ScanReport gather_reports(const Team& team, const scan::ScanReport& own) {
  const std::vector<scan::ScanReport> reports = gather(team, own);
  scan::ScanReport sum;
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    sum.events += reports[rank].events;
    sum.findings.merge(reports[rank].findings);
    for (const scan::ThreadTiming& thread : reports[rank].threads) sum.threads.emplace_back(thread).process = rank;
  }
  return sum;
}

}  // namespace otfmill::distributed
