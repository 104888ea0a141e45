#include "distributed/convert.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "distributed/team_scan.hpp"

namespace otfmill::distributed {

namespace {

void require_shared_folder(const std::string& staging, const std::string& folder) {
  if (::access(staging.c_str(), F_OK) == 0) return;
  throw FileError(folder + ": this is not the folder that rank 0 sees; all ranks must share the output's file system");
}

class TeamConversion {
 public:
  TeamConversion(Team& team, const trace::Archive& archive, const jobs::ConvertSettings& settings)
      : team_(team), archive_(archive), settings_(settings), together_(team, settings.read) {
    settings_.read = together_.own;
  }

  TeamReport run() {
    plan();
    end_phase("Plan the work");
    share_ = together_.deal(whole_.get());
    if (settings_.options.layout == Layout::tables) end_phase("Survey split locations");
    write_events();
    end_phase("Read events + write output");
    together_.work([&] { conversion_->write_matched_tables(staging_path_, report_.conversion); });
    gather_files();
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
      together_.join(conversion_->scanner());
      if (!team_.leads()) return;
      whole_ = std::make_unique<scan::ScanPlan>(conversion_->plan());
      staging_ = std::make_unique<output::StagingFolder>(settings_.folder);
      staging_path_ = staging_->path();
    });
    staging_path_ = team_.broadcast(staging_path_);
    team_.step([&] { require_shared_folder(staging_path_, settings_.folder); });
  }

  void write_events() {
    ShareSize size;
    together_.work([&] {
      const scan::ScanPlan plan = plan_share(archive_, share_, settings_.read.threads);
      size = {plan.files.size(), 0};
      for (const scan::ScanPlan::Chunk chunk : plan.chunks)
        size.bytes += chunk.index >= plan.files[chunk.file].first_consumed ? plan.bytes_of(chunk) : 0;
      report_.conversion.files = conversion_->write_events(plan, staging_path_, team_.rank(), settings_.read.progress);
    });
    report_.shares = gather(team_, size);
    together_.merge();
  }

  void gather_files() {
    std::vector<output::WrittenFile>& files = report_.conversion.files;
    for (const auto& theirs : gather(team_, std::exchange(files, {})))
      files.insert(files.end(), theirs.begin(), theirs.end());
    std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  }

  Team& team_;
  const trace::Archive& archive_;
  jobs::ConvertSettings settings_;
  TeamScan together_;
  base::Stopwatch watch_;
  std::unique_ptr<jobs::Conversion> conversion_;

  std::string staging_path_;
  Share share_;
  TeamReport report_;

  // Only the leader has these.
  std::unique_ptr<scan::ScanPlan> whole_;
  std::unique_ptr<output::StagingFolder> staging_;
};

}  // namespace

TeamReport convert(Team& team, const trace::Archive& archive, const jobs::ConvertSettings& settings) {
  return TeamConversion(team, archive, settings).run();
}

}  // namespace otfmill::distributed
