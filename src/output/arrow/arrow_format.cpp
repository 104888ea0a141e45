// Arrow's IPC file format, also known as Feather. A block is a record batch. The dictionaries come after the last
// batch, when they are complete: a file may hold them anywhere, but may not replace them.

#include "output/arrow/ipc_messages.hpp"
#include "output/file_format.hpp"

namespace otfmill::output {
namespace arrow {
namespace {

constexpr std::string_view ipc_magic = "ARROW1";

class ArrowEncoder final : public Encoder {
 public:
  void encode(const Batch& batch, Block& block) override {
    buffers_.clear();
    for (std::size_t index = 0; index < batch.columns.size(); ++index) {
      buffers_.add_column(*batch.schema, batch.schema->columns[index], batch.columns[index]);
    }
    block.layout = append_batch_message(buffers_, std::nullopt, block.bytes);
  }

 private:
  ArrowBuffers buffers_;
};

class ArrowFraming final : public Framing {
 public:
  explicit ArrowFraming(table::SchemaPtr schema) : schema_(std::move(schema)) {}

  void write_head(Bytes& out) override {
    append_text(out, ipc_magic);
    out.append(2, 0);
    append_schema_message(*schema_, out);
  }

  void place(const Block& block, std::uint64_t offset) override {
    batches_.push_back(std::any_cast<MessageExtent>(block.layout));
    batches_.back().offset = static_cast<std::int64_t>(offset);
  }

  void write_tail(std::uint64_t offset, Bytes& out) override {
    std::vector<MessageExtent> dictionaries;
    for (std::size_t index = 0; index < schema_->columns.size(); ++index) {
      if (!is_dictionary(*schema_, schema_->columns[index])) continue;
      ArrowBuffers texts;
      texts.add_dictionary(*schema_->columns[index].dictionary);
      dictionaries.push_back(append_batch_message(texts, index, out));
      dictionaries.back().offset += static_cast<std::int64_t>(offset);
    }
    append_footer(*schema_, dictionaries, batches_, out);
    append_text(out, ipc_magic);
  }

 private:
  table::SchemaPtr schema_;
  std::vector<MessageExtent> batches_;
};

}  // namespace
}  // namespace arrow

FileFormat arrow_format() {
  return {"arrow",
          [](FormatOptions /*options*/) -> std::unique_ptr<Encoder> { return std::make_unique<arrow::ArrowEncoder>(); },
          [](table::SchemaPtr schema) -> std::unique_ptr<Framing> {
            return std::make_unique<arrow::ArrowFraming>(std::move(schema));
          }};
}

}  // namespace otfmill::output
