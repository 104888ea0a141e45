#pragma once

// A file is a head, blocks of rows, and a tail. Any thread may encode a block, because a block does not depend on
// where it will lie. Only the framing sees the blocks in order.

#include <any>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "format/buffer.hpp"
#include "otfmill/convert.hpp"
#include "table/batch.hpp"

namespace otfmill::output {

using format::Bytes;
using table::Batch;

/// Stored in the metadata of the `tables` layout. It changes only if a column's meaning does.
constexpr std::string_view layout_version_key = "otfmill.layout_version";
constexpr std::string_view layout_version = "1";

struct FormatOptions {
  /// In CSV, leave a text that starts like a spreadsheet formula as it is.
  bool raw_text = false;
  /// In Parquet, store integers as deltas where that is shorter. Not every reader can read those.
  bool deltas = false;
  /// In Parquet, compress the pages.
  bool zstd = false;
};

/// Throws `UsageError` for an unknown word, or for options that do not go together.
FormatOptions format_options(const ConvertOptions& options);

struct Block {
  Bytes bytes;
  std::size_t rows = 0;
  /// What the format's framing needs to know about the bytes.
  std::any layout;
};

/// Takes batches of any schema. Not thread-safe: use one per thread.
class Encoder {
 public:
  virtual ~Encoder() = default;
  /// The batch has at least one row. `block.bytes` is empty.
  virtual void encode(const Batch& batch, Block& block) = 0;
};

/// Each file has its own.
class Framing {
 public:
  virtual ~Framing() = default;
  /// A second head replaces the first. It is no shorter, and the blocks must be moved by the difference.
  virtual void write_head(Bytes& out) = 0;
  /// Whether the blocks need more in the head than was known when it was written.
  [[nodiscard]] virtual bool head_is_outdated() const { return false; }
  virtual void place(const Block& /*block*/, std::uint64_t /*offset*/) {}
  virtual void write_tail(Bytes& /*out*/) {}
};

struct FileFormat {
  /// Also the files' extension.
  std::string_view name;
  std::unique_ptr<Encoder> (*make_encoder)(FormatOptions options);
  std::unique_ptr<Framing> (*make_framing)(table::SchemaPtr schema);
  std::size_t most_blocks = SIZE_MAX;
};

std::span<const FileFormat> file_formats();

/// In any letter case. Throws `UsageError`.
const FileFormat& find_file_format(std::string_view name);

inline void append_text(Bytes& out, std::string_view text) {
  out.append({reinterpret_cast<const unsigned char*>(text.data()), text.size()});
}

}  // namespace otfmill::output
