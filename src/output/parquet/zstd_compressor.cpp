#include "output/parquet/zstd_compressor.hpp"

#include <zstd.h>

#include <new>

#include "base/shared_library.hpp"
#include "otfmill/error.hpp"

namespace otfmill::output::parquet {
namespace {

struct Libzstd {
  base::SharedLibrary library{"libzstd.so.1", "zstd compression"};
  OTFMILL_FUNCTION_OF(library, ZSTD_createCCtx);
  OTFMILL_FUNCTION_OF(library, ZSTD_freeCCtx);
  OTFMILL_FUNCTION_OF(library, ZSTD_compressBound);
  OTFMILL_FUNCTION_OF(library, ZSTD_compressCCtx);
  OTFMILL_FUNCTION_OF(library, ZSTD_isError);
  OTFMILL_FUNCTION_OF(library, ZSTD_getErrorName);
};

const Libzstd& libzstd() {
  static const Libzstd loaded;
  return loaded;
}

}  // namespace

ZstdCompressor::ZstdCompressor() : context_(libzstd().ZSTD_createCCtx(), libzstd().ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
}

format::ByteSpan ZstdCompressor::compress(format::ByteSpan bytes) {
  constexpr int level = 1;
  const Libzstd& zstd = libzstd();
  const std::size_t room = zstd.ZSTD_compressBound(bytes.size());
  frame_.clear();
  const std::size_t size =
      zstd.ZSTD_compressCCtx(context_.get(), frame_.room(room), room, bytes.data(), bytes.size(), level);
  if (zstd.ZSTD_isError(size) != 0)
    throw Error(std::string("zstd compression failed: ") + zstd.ZSTD_getErrorName(size));
  frame_.resize(size);
  return frame_;
}

}  // namespace otfmill::output::parquet
