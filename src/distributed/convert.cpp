#include "distributed/convert.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "distributed/reading.hpp"
#include "distributed/survey.hpp"

namespace otfmill::distributed {

template <>
struct Fields<output::WrittenFile> {
  static auto of(auto& it) { return std::tie(it.name, it.rows, it.bytes); }
};

namespace {

void refuse_matched_tables(std::span<const conversion::ChosenTable> chosen) {
  for (const conversion::ChosenTable& table : chosen) {
    if (table.kind->source != conversion::Source::matched) continue;
    throw UsageError(fmt::format("the table '{}' matches events across locations, so only `otfmill convert` writes it",
                                 table.kind->name));
  }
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

  [[nodiscard]] scan::ScanPlan own_plan() const {
    return plan_share(archive_, *filter_, share_, settings_.read.threads);
  }

  void plan() {
    team_.step([&] {
      conversion_ = std::make_unique<jobs::Conversion>(archive_, settings_);
      refuse_matched_tables(conversion_->chosen_tables());
      filter_ = std::make_unique<trace::Filter>(conversion_->filter());
      if (!team_.leads()) return;
      whole_ = std::make_unique<scan::ScanPlan>(conversion_->plan());
      if (settings_.options.layout == Layout::fastotf2)
        shares_ = share_processes(*whole_, team_.size());
      else if (conversion::needs_scan(conversion_->chosen_tables()))
        shares_ = share_chunks(*whole_, team_.size());
      else
        shares_.resize(team_.size());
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
      if (share_.hands_over) survey = survey_last_file(own_plan(), settings_.visible_regions, progress);
    });
    hand_over(shares_, gather(team_, survey));
    share_ = scatter(team_, shares_);
  }

  void write_events() {
    jobs::ConvertReport own;
    ShareSize size;
    const auto write_share = [&](const Team::ProgressCallback& progress) {
      scan::ScanPlan plan = own_plan();
      if (team_.leads()) plan.findings = whole_->findings;
      size = {plan.files.size(), plan.bytes};
      settings_.read.progress = progress;
      conversion_->write_events(plan, staging_path_, team_.rank(), own);
    };
    team_.long_step(write_share, show_);
    settings_.read.progress = {};

    report_.shares = gather(team_, size);
    report_.conversion.scan = gather_reports(team_, own.scan);
    std::vector<output::WrittenFile>& files = report_.conversion.files;
    for (const auto& theirs : gather(team_, own.files)) files.insert(files.end(), theirs.begin(), theirs.end());
    std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  }

  Team& team_;
  const trace::Archive& archive_;
  jobs::ConvertSettings settings_;
  Team::ProgressCallback show_;
  base::Stopwatch watch_;
  std::unique_ptr<jobs::Conversion> conversion_;
  std::unique_ptr<trace::Filter> filter_;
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
