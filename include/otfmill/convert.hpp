#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "otfmill/options.hpp"

namespace otfmill {

class Trace;

enum class Layout : std::uint8_t { tables, fastotf2 };

struct ConvertOptions {
  /// "parquet", "csv" or "arrow".
  std::string format = "parquet";
  Layout layout = Layout::tables;
  /// Names of tables, globs, or "default", which is also what none means.
  std::vector<std::string> tables{};
  /// Replace the tables that the folder holds.
  bool force = false;
  /// In CSV, put no apostrophe before a name that starts like a spreadsheet formula.
  bool raw_text = false;
  /// Of Parquet's pages: "none" or "zstd".
  std::string compression = "none";
  /// Of Parquet's integers: "auto", or "plain" for readers without delta encoding. The `fastotf2` layout is plain.
  std::string encoding = "auto";
};

struct ConvertResult {
  std::uint64_t events = 0;
  std::uint64_t rows = 0;
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  /// What salvaging lost, and a count of the anomalies.
  std::vector<std::string> warnings{};
};

/// Writes the trace's tables into `folder`, whole or not at all.
ConvertResult convert(const Trace& trace, const std::string& folder, const ConvertOptions& options = {},
                      const ReadOptions& read = {});

}  // namespace otfmill
