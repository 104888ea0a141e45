#pragma once

// Traces as they are mailed and published: in a tar file, which may be compressed, or in a zip file.

#include <memory>
#include <string>

#include "format/storage.hpp"

namespace otfmill::trace {

/// Takes out the members that can belong to a trace. A member's name never reaches the file system, so none can write
/// anywhere else. The first call loads libarchive. Throws `DamageError`, `LimitError`, `FileError` or
/// `UnsupportedError`.
std::shared_ptr<const format::UnpackedFiles> unpack(const std::string& path);

}  // namespace otfmill::trace
