#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "format/buffer.hpp"

namespace otfmill::testing {

/// A private copy of the archive that specimen.py writes, whose files may be replaced.
class SpecimenCopy {
 public:
  SpecimenCopy();
  SpecimenCopy(const SpecimenCopy&) = delete;
  SpecimenCopy& operator=(const SpecimenCopy&) = delete;
  ~SpecimenCopy();

  /// `file` is relative to the anchor's folder.
  [[nodiscard]] std::string path(const std::string& file = "traces.otf2") const { return folder_ + "/" + file; }
  [[nodiscard]] static format::Bytes original(const std::string& file);
  void replace(const std::string& file, format::ByteSpan bytes) const;

 private:
  std::string folder_;
};

/// All that a scan yields, as text: for each location and table, the rows in order. Calls that never end are left out.
using Rows = std::map<std::string, std::vector<std::string>>;

struct ScanOutcome {
  Rows rows;
  std::vector<std::string> damaged_files;
};

ScanOutcome scan_rows(const std::string& anchor, bool salvage);

}  // namespace otfmill::testing
