#pragma once

#include <cstdint>
#include <optional>

#include "output/file_format.hpp"
#include "output/parquet/zstd_compressor.hpp"

namespace otfmill::output::parquet {

enum class Encoding : std::uint8_t { plain = 0, rle = 3, delta_binary_packed = 5, rle_dictionary = 8 };
enum class Codec : std::uint8_t { none = 0, zstd = 6 };
enum class PageType : std::uint8_t { data = 0, dictionary = 2 };

struct Page {
  PageType type;
  Encoding encoding;
  std::size_t count;  ///< Of a data page's levels, or of a dictionary's entries.
  /// The contents come in two parts, so that values need not be copied behind their levels first.
  format::ByteSpan start;
  format::ByteSpan rest;
};

/// Gives pages their headers, and compresses them. Not thread-safe: use one per thread.
class PageWriter {
 public:
  explicit PageWriter(Codec codec);

  [[nodiscard]] Codec codec() const { return compressor_ ? Codec::zstd : Codec::none; }
  /// Returns the size of the header and the contents before compression.
  std::size_t append(const Page& page, Bytes& out);

 private:
  std::optional<ZstdCompressor> compressor_;
  Bytes joined_;
};

}  // namespace otfmill::output::parquet
