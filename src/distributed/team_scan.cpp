#include "distributed/team_scan.hpp"

#include "distributed/survey.hpp"

namespace otfmill::distributed {
namespace {

class TeamCrew final : public scan::Crew {
 public:
  explicit TeamCrew(Team& team) : team_(team) {
    rank = team.rank();
    size = team.size();
  }

  std::vector<std::string> exchange(std::vector<std::string> parcels) override { return team_.exchange(parcels); }

 private:
  Team& team_;
};

}  // namespace

TeamScan::TeamScan(Team& team, const ReadOptions& read) : own(read), team_(team), show_(read.progress) {
  own.threads = team.threads(read.threads);
  own.progress = [this](const Progress& so_far) {
    if (progress_ != nullptr) (*progress_)(so_far);
  };
}

void TeamScan::join(scan::Scanner& scanner) {
  scanner_ = &scanner;
  scanner.join(std::make_unique<TeamCrew>(team_));
}

void TeamScan::work(const std::function<void()>& task) {
  const auto with_progress = [&](const Team::ProgressCallback& progress) {
    progress_ = &progress;
    task();
    progress_ = nullptr;
  };
  team_.long_step(with_progress, show_);
}

Share TeamScan::deal(const scan::ScanPlan* whole) {
  const trace::Archive& archive = scanner_->archive();
  const bool splits = scanner_->may_split_locations();
  std::vector<Share> shares;
  std::vector<std::uint32_t> readers;
  team_.leader_step([&] {
    shares = splits ? share_chunks(*whole, team_.size()) : share_locations(*whole, scanner_->together(), team_.size());
    readers.resize(archive.locations().size());
    for (std::uint32_t rank = 0; rank < shares.size(); ++rank) {
      for (const FilePart& part : shares[rank].parts) readers[part.location] = rank;
    }
  });
  Share share = scatter(team_, shares);
  if (splits) {
    Survey survey;
    team_.long_step([&](const Team::ProgressCallback& progress) {
      if (share.hands_over) survey = survey_last_part(archive, share, own.threads, scanner_->needs_owners(), progress);
    });
    hand_over(shares, gather(team_, survey), archive.regions());
    share = scatter(team_, shares);
  }
  scanner_->crew().readers = broadcast(team_, readers);
  work([&] { scanner_->prepare(); });
  return share;
}

void TeamScan::merge() {
  std::string parcel;
  team_.step([&] { parcel = scanner_->pack(); });
  std::vector<std::string> parcels = team_.gather(parcel);
  if (scanner_->merges_everywhere()) parcels = broadcast(team_, parcels);
  team_.step([&] { scanner_->merge(parcels); });
}

}  // namespace otfmill::distributed
