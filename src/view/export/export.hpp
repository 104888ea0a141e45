#pragma once

// A trace for Perfetto and for Chrome's trace viewer.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/note.hpp"
#include "otfmill/options.hpp"
#include "trace/archive.hpp"

namespace otfmill::view {

enum class ExportFormat : std::uint8_t { perfetto, chrome_json };

/// By `name` or, if that is empty, by the file's extension. Throws `UsageError`.
ExportFormat export_format(const std::string& path, const std::string& name);

struct ExportOptions {
  ExportFormat format = ExportFormat::perfetto;
  /// Shorter calls are left out, and with them their messages.
  std::int64_t min_duration_ns = 0;
  bool counters = true;
  bool flows = true;
  bool attributes = true;
  bool copies = true;
};

struct ExportSummary {
  std::uint64_t slices = 0;
  std::uint64_t samples = 0;
  std::uint64_t flows = 0;
  std::uint64_t bytes = 0;
  base::Notes notes;

  /// Perfetto has about 2 GB in a browser, and needs several times a file's size.
  [[nodiscard]] bool too_large_for_a_browser() const {
    return slices + samples + flows > 5'000'000 || bytes > 500'000'000;
  }
};

/// Takes the file's bytes in order. It is called on any thread, but on one at a time.
using WriteBytes = std::function<void(std::string_view)>;

/// The bytes do not depend on the number of threads. Memory grows only with the number of messages and copies.
ExportSummary export_trace(const trace::Archive& archive, const ExportOptions& options, const ReadOptions& read,
                           const WriteBytes& write);

}  // namespace otfmill::view
