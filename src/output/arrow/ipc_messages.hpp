#pragma once

// The messages of Arrow's IPC format. A dictionary's id is the index of its column.

#include <cstdint>
#include <optional>
#include <span>

#include "output/arrow/arrow_buffers.hpp"

namespace otfmill::output::arrow {

/// Where a message lies in a file, laid out as the footer stores it.
struct MessageExtent {
  std::int64_t offset = 0;
  std::int32_t metadata_bytes = 0;
  std::int32_t padding = 0;
  std::int64_t body_bytes = 0;
};

void append_schema_message(const table::Schema& schema, Bytes& out);

/// A record batch or, given its id, a dictionary. The extent's offset is in `out`.
MessageExtent append_batch_message(const ArrowBuffers& buffers, std::optional<std::size_t> dictionary_id, Bytes& out);

/// The end of the stream, the footer and its size.
void append_footer(const table::Schema& schema, std::span<const MessageExtent> dictionaries,
                   std::span<const MessageExtent> batches, Bytes& out);

}  // namespace otfmill::output::arrow
