#pragma once

#include <string>

#include "otfmill/ids.hpp"

namespace otfmill::format {

/// Where an archive's files are. `stem` is the anchor's path without its extension, such as `run/traces`.
struct ArchivePaths {
  std::string stem;

  [[nodiscard]] std::string anchor() const { return stem + ".otf2"; }
  [[nodiscard]] std::string definitions() const { return stem + ".def"; }
  [[nodiscard]] std::string markers() const { return stem + ".marker"; }
  [[nodiscard]] std::string events(LocationId id) const { return stem + "/" + std::to_string(id.value) + ".evt"; }
  [[nodiscard]] std::string definitions(LocationId id) const { return stem + "/" + std::to_string(id.value) + ".def"; }
};

}  // namespace otfmill::format
