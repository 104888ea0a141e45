#include "distributed/convert.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "distributed/survey.hpp"

namespace otfmill::distributed {

namespace {

/// Some tables need whole locations, and FastOTF2's files need whole processes.
bool may_split_locations(const jobs::Conversion& conversion) {
  const auto is_whole = [](const conversion::ChosenTable& table) { return table.kind->needs_whole_locations(); };
  return !conversion.chosen_tables().empty() && std::ranges::none_of(conversion.chosen_tables(), is_whole);
}

void require_shared_folder(const std::string& staging, const std::string& folder) {
  if (::access(staging.c_str(), F_OK) == 0) return;
  throw FileError(folder + ": this is not the folder that rank 0 sees; all ranks must share the output's file system");
}

class TeamConversion {
 public:
  TeamConversion(Team& team, const trace::Archive& archive, const jobs::ConvertSettings& settings)
      : team_(team), archive_(archive), settings_(settings), show_(settings.read.progress) {
    settings_.read.threads = team.threads(settings.read.threads);
    settings_.read.progress = {};
  }

  TeamReport run() {
    plan();
    end_phase("Plan the work");
    if (settings_.options.layout == Layout::tables) {
      settle_splits();
      end_phase("Survey split locations");
    }
    write_events();
    end_phase("Read events + write output");
    team_.leader_step([&] { conversion_->write_other_tables(*whole_, staging_path_, report_.conversion); });
    end_phase("Write the other tables");
    // The last chance to stop with nothing changed.
    team_.long_step([](const Team::ProgressCallback& progress) { progress({}); });
    team_.leader_step([&] { conversion_->publish(*staging_, report_.conversion); });
    end_phase("Put the files in place");
    return std::move(report_);
  }

 private:
  void end_phase(const char* name) { report_.conversion.phases.emplace_back(name, watch_.lap()); }

  void plan() {
    team_.step([&] {
      conversion_ = std::make_unique<jobs::Conversion>(archive_, settings_);

      if (!team_.leads()) return;
      whole_ = std::make_unique<scan::ScanPlan>(conversion_->plan());
      shares_ = may_split_locations(*conversion_)
                    ? share_chunks(*whole_, team_.size())
                    : share_locations(*whole_, conversion_->scanner().together(), team_.size());
      staging_ = std::make_unique<output::StagingFolder>(settings_.folder);
      staging_path_ = staging_->path();
    });
    staging_path_ = team_.broadcast(staging_path_);
    share_ = scatter(team_, shares_);
    team_.step([&] { require_shared_folder(staging_path_, settings_.folder); });
  }

  void settle_splits() {
    Survey survey;
    team_.long_step([&](const Team::ProgressCallback& progress) {
      if (share_.hands_over) survey = survey_last_part(archive_, share_, settings_.read.threads, progress);
    });
    hand_over(shares_, gather(team_, survey), archive_.regions());
    share_ = scatter(team_, shares_);
  }

  void write_events() {
    std::vector<output::WrittenFile> own_files;
    std::string own_results;
    ShareSize size;
    const auto write_share = [&](const Team::ProgressCallback& progress) {
      const scan::ScanPlan plan = plan_share(archive_, share_, settings_.read.threads);
      size = {plan.files.size(), 0};
      for (const scan::ScanPlan::Chunk chunk : plan.chunks)
        size.bytes += chunk.index >= plan.files[chunk.file].first_consumed ? plan.extent(chunk).bytes : 0;
      own_files = conversion_->write_events(plan, staging_path_, team_.rank(), progress);
      own_results = conversion_->scanner().pack();
    };
    team_.long_step(write_share, show_);
    report_.shares = gather(team_, size);
    const std::vector<std::string> parcels = team_.gather(own_results);
    team_.leader_step([&] { conversion_->scanner().merge(parcels); });
    std::vector<output::WrittenFile>& files = report_.conversion.files;
    for (const auto& theirs : gather(team_, own_files)) files.insert(files.end(), theirs.begin(), theirs.end());
    std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  }

  Team& team_;
  const trace::Archive& archive_;
  jobs::ConvertSettings settings_;
  Team::ProgressCallback show_;
  base::Stopwatch watch_;
  std::unique_ptr<jobs::Conversion> conversion_;

  std::string staging_path_;
  Share share_;
  TeamReport report_;

  // Only the leader has these.
  std::unique_ptr<scan::ScanPlan> whole_;
  std::vector<Share> shares_;
  std::unique_ptr<output::StagingFolder> staging_;
};

}  // namespace

TeamReport convert(Team& team, const trace::Archive& archive, const jobs::ConvertSettings& settings) {
  return TeamConversion(team, archive, settings).run();
}

}  // namespace otfmill::distributed
