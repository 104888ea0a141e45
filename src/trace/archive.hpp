#pragma once

#include <string>

#include "format/anchor.hpp"
#include "format/archive_paths.hpp"
#include "otfmill/options.hpp"
#include "trace/archive_head.hpp"
#include "trace/calling_contexts.hpp"
#include "trace/clock.hpp"
#include "trace/communicators.hpp"
#include "trace/definitions.hpp"
#include "trace/findings.hpp"
#include "trace/locations.hpp"
#include "trace/metric_members.hpp"
#include "trace/regions.hpp"

namespace otfmill::trace {

/// An opened archive: all that its global files say. It holds none of them open, and threads may share it.
class Archive {
 public:
  Archive(ArchiveHead head, OpenOptions options);
  explicit Archive(const std::string& path, OpenOptions options = {}) : Archive(read_archive_head(path), options) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const format::ArchivePaths& paths() const { return paths_; }
  [[nodiscard]] const format::Storage& storage() const { return storage_; }
  [[nodiscard]] bool salvage() const { return salvage_; }
  [[nodiscard]] const format::Anchor& anchor() const { return anchor_; }
  /// Those of the global files. A scan's report includes them.
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] const Definitions& definitions() const { return definitions_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] const Locations& locations() const { return locations_; }
  [[nodiscard]] const Regions& regions() const { return regions_; }
  [[nodiscard]] const MetricMembers& members() const { return members_; }
  [[nodiscard]] const Communicators& communicators() const { return communicators_; }

  [[nodiscard]] const CallingContexts& calling_contexts() const { return calling_contexts_; }

  /// Throws `DamageError` if the findings show that rows would need definitions that were lost to damage.
  void require_sound_definitions(const Findings& findings) const;

 private:
  Definitions read_definitions(ArchiveHead& head);
  Clock read_clock();
  void check_definitions();

  std::string path_;
  format::ArchivePaths paths_;
  format::Storage storage_;
  bool salvage_;
  format::Anchor anchor_;
  Findings findings_;
  Definitions definitions_;
  Clock clock_;
  Locations locations_;
  Regions regions_;
  MetricMembers members_;
  Communicators communicators_;
  CallingContexts calling_contexts_;
};

}  // namespace otfmill::trace
