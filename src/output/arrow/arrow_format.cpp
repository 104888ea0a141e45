// Arrow's IPC file format, also known as Feather. A block is a record batch. The dictionaries belong to the head:
// some readers need them before the batches, and others take no additions to them.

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
  explicit ArrowFraming(table::SchemaPtr schema) : schema_(std::move(schema)) {
    for (std::size_t column = 0; column < schema_->columns.size(); ++column) {
      if (is_dictionary(*schema_, schema_->columns[column])) dictionary_columns_.push_back(column);
    }
  }

  void write_head(Bytes& out) override {
    append_text(out, ipc_magic);
    out.append(2, 0);
    append_schema_message(*schema_, out);
    dictionaries_.clear();
    entries_ = 0;
    for (const std::size_t column : dictionary_columns_) {
      ArrowBuffers texts;
      texts.add_dictionary(*schema_->columns[column].dictionary);
      entries_ += static_cast<std::size_t>(texts.nodes.front().length);
      if (column == dictionary_columns_.back()) texts.body.append(spare_bytes(texts, column, out.size()), 0);
      dictionaries_.push_back(append_batch_message(texts, column, out));
    }
    for (MessageExtent& batch : batches_) batch.offset += static_cast<std::int64_t>(out.size() - head_bytes_);
    head_bytes_ = out.size();
  }

  [[nodiscard]] bool head_is_outdated() const override {
    std::size_t entries = 0;
    for (const std::size_t column : dictionary_columns_) entries += schema_->columns[column].dictionary->size();
    return entries != entries_;
  }

  void place(const Block& block, std::uint64_t offset) override {
    batches_.push_back(std::any_cast<MessageExtent>(block.layout));
    batches_.back().offset = static_cast<std::int64_t>(offset);
  }

  void write_tail(Bytes& out) override {
    append_footer(*schema_, dictionaries_, batches_, out);
    append_text(out, ipc_magic);
  }

 private:
  /// The padding of the last dictionary, into which the dictionaries can grow without moving the batches.
  [[nodiscard]] std::size_t spare_bytes(const ArrowBuffers& last, std::size_t column, std::size_t offset) const {
    constexpr std::size_t first_room = 4096;
    if (head_bytes_ == 0) return first_room;
    Bytes unpadded;
    append_batch_message(last, column, unpadded);
    return head_bytes_ - std::min(head_bytes_, offset + unpadded.size());
  }

  table::SchemaPtr schema_;
  std::vector<std::size_t> dictionary_columns_;
  std::size_t head_bytes_ = 0;
  std::size_t entries_ = 0;  ///< Of all dictionaries in the head.
  std::vector<MessageExtent> dictionaries_;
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
