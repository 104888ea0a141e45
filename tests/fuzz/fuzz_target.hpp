#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "otfmill/error.hpp"
#include "support/specimen_copy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace otfmill::testing {

/// Reads a sound archive with one file replaced. Any outcome will do but a crash, a hang, a sanitizer's report or an
/// exception that is not the library's own.
inline void read_with(const std::string& file, format::ByteSpan bytes) {
  static const SpecimenCopy copy;
  copy.replace(file, bytes);
  try {
    scan_rows(copy.path(), true);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  copy.replace(file, SpecimenCopy::original(file));
}

}  // namespace otfmill::testing
