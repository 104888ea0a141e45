#include "output/write_table.hpp"

#include "output/staging.hpp"

namespace otfmill::output {

void encode_table(const Batch& table, const FileFormat& format, FormatOptions options,
                  const std::function<void(format::ByteSpan)>& take) {
  table.check();
  const auto encoder = format.make_encoder(options);
  const auto framing = format.make_framing(table.schema);
  Block block;
  std::uint64_t offset = 0;
  const auto hand_over = [&] {
    take(block.bytes);
    offset += block.bytes.size();
    block.bytes.clear();
  };
  framing->write_head(block.bytes);
  hand_over();
  table::each_slice(table, [&](const Batch& slice) {
    block.rows = slice.rows();
    encoder->encode(slice, block);
    framing->place(block, offset);
    hand_over();
  });
  framing->write_tail(block.bytes);
  hand_over();
}

void write_table(const Batch& table, const FileFormat& format, const std::string& path, FormatOptions options) {
  StagedFile file(path);
  encode_table(table, format, options, [&](format::ByteSpan bytes) { file.append(bytes); });
  file.commit();
}

}  // namespace otfmill::output
