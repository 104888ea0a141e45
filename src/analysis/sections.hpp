// The tables that the analyses declare for the report, worked out together in the passes of one scanner.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "analysis/declaration.hpp"

namespace otfmill::analysis {

class SectionTables {
 public:
  /// By the table's name.
  using Results = std::map<std::string, Result, std::less<>>;

  /// Adds the consumers of the first pass, for the tables whose names are wanted.
  SectionTables(scan::Scanner& scanner, const std::function<bool(std::string_view)>& is_wanted);

  /// Call it after each pass. Returns false if it has added the consumers of another.
  bool collect();

  Results results;

 private:
  std::vector<std::pair<std::string, Step>> steps_;
};

}  // namespace otfmill::analysis
