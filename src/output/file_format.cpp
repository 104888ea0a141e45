#include "output/file_format.hpp"

#include <fmt/core.h>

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

}  // namespace otfmill::output
