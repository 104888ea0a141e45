#pragma once

#include <functional>
#include <string>

#include "output/file_format.hpp"

namespace otfmill::output {

/// Gives the bytes of a file that holds one table, in order.
void encode_table(const Batch& table, const FileFormat& format, FormatOptions options,
                  const std::function<void(format::ByteSpan)>& take);

/// Writes that file, whole or not at all.
void write_table(const Batch& table, const FileFormat& format, const std::string& path, FormatOptions options = {});

}  // namespace otfmill::output
