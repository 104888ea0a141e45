#pragma once

#include <memory>

#include "format/buffer.hpp"

struct ZSTD_CCtx_s;

namespace otfmill::output::parquet {

/// Not thread-safe: use one per thread.
class ZstdCompressor {
 public:
  /// The first one loads libzstd. Throws `UnsupportedError` if that is not installed.
  ZstdCompressor();

  /// One frame, which lasts until the next call.
  format::ByteSpan compress(format::ByteSpan bytes);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  format::Bytes frame_;
};

}  // namespace otfmill::output::parquet
