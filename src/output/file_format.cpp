#include "output/file_format.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::output {

FileFormat parquet_format();
FileFormat csv_format();
FileFormat arrow_format();

std::span<const FileFormat> file_formats() {
  static const std::array formats = {parquet_format(), csv_format(), arrow_format()};
  return formats;
}

const FileFormat& find_file_format(std::string_view name) {
  std::string known;
  for (const FileFormat& format : file_formats()) {
    if (format.name == base::lower_case(name)) return format;
    known.append(known.empty() ? "" : ", ").append(format.name);
  }
  throw UsageError(fmt::format("'{}' is not a format; the formats are {}", name, known));
}

FormatOptions format_options(const ConvertOptions& options) {
  const std::string compression = base::lower_case(options.compression);
  if (compression != "none" && compression != "zstd")
    throw UsageError(fmt::format("'{}' is not a compression; the choices are none and zstd", options.compression));
  if (compression == "zstd" && find_file_format(options.format).name != "parquet")
    throw UsageError(fmt::format("only Parquet files can be compressed, not {}", options.format));
  const std::string encoding = base::lower_case(options.encoding);
  if (encoding != "auto" && encoding != "plain")
    throw UsageError(fmt::format("'{}' is not an encoding; the choices are auto and plain", options.encoding));
  return {.raw_text = options.raw_text,
          .deltas = encoding == "auto" && options.layout == Layout::tables,
          .zstd = compression == "zstd"};
}

}  // namespace otfmill::output
