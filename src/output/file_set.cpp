#include "output/file_set.hpp"

#include "format/file.hpp"

namespace otfmill::output {
namespace {

/// Gathered rows are encoded in order, so only few may be.
constexpr std::size_t few_rows = 2048;
constexpr std::size_t gathered_rows = table::batch_rows / 4;

}  // namespace

/// A block, rows to gather, or neither: then the file ends.
struct FileSet::Entry {
  std::string file;
  table::SchemaPtr schema;
  std::optional<Block> block;
  std::optional<Batch> rows;
};

struct FileSet::Write {
  const std::string* file;
  std::uint64_t offset;
  Bytes bytes;
  bool reusable;
};

struct FileSet::OpenFile {
  WrittenFile written;
  std::unique_ptr<Framing> framing;  ///< Null once the file has ended.
  std::optional<Batch> gathered;

  void append(Bytes bytes, bool reusable, std::vector<Write>& writes) {
    const std::uint64_t offset = std::exchange(written.bytes, written.bytes + bytes.size());
    writes.push_back({&written.name, offset, std::move(bytes), reusable});
  }

  void append(Block block, std::vector<Write>& writes) {
    framing->place(block, written.bytes);
    written.rows += block.rows;
    append(std::move(block.bytes), true, writes);
  }
};

FileSet::FileSet(std::string folder, const FileFormat& format, FormatOptions options)
    : folder_(std::move(folder)), format_(format), options_(options) {}

FileSet::~FileSet() = default;

FileSet::Writer::Writer(FileSet& files) : files_(files), encoder_(files.format_.make_encoder(files.options_)) {}

FileSet::Writer::~Writer() = default;

Block FileSet::Writer::encode(const Batch& batch) {
  Block block{.rows = batch.rows()};
  if (const std::lock_guard lock(files_.spare_mutex_); !files_.spare_buffers_.empty()) {
    block.bytes = std::move(files_.spare_buffers_.back());
    files_.spare_buffers_.pop_back();
  }
  block.bytes.clear();
  encoder_->encode(batch, block);
  return block;
}

void FileSet::Writer::add(const std::string& file, const Batch& batch, bool gather) {
  if (batch.rows() == 0 || (gather && batch.rows() < few_rows))
    return entries_.push_back({file, batch.schema, std::nullopt, batch});
  table::each_slice(batch, [&](const Batch& slice) {
    entries_.push_back({file, batch.schema, encode(slice), std::nullopt});
  });
}

void FileSet::Writer::close(const std::string& file) {
  entries_.push_back({file, nullptr, std::nullopt, std::nullopt});
}

void FileSet::Writer::commit(std::size_t unit) {
  std::vector<Write> writes;
  {
    const std::lock_guard lock(files_.order_mutex_);
    files_.units_.put(unit, entries_, [&](std::vector<Entry>& entries) {
      for (Entry& entry : entries) files_.place(entry, *this, writes);
      entries.clear();
    });
  }
  files_.perform(writes);
}

void FileSet::place(Entry& entry, Writer& writer, std::vector<Write>& writes) {
  if (!entry.schema) {
    if (const auto found = files_.find(entry.file); found != files_.end()) end_file(*found->second, writer, writes);
    return;
  }
  std::unique_ptr<OpenFile>& file = files_[entry.file];
  if (!file) {
    file = std::make_unique<OpenFile>();
    file->written.name = entry.file;
    file->framing = format_.make_framing(entry.schema);
    Bytes head;
    file->framing->write_head(head);
    file->append(std::move(head), false, writes);
  }
  if (entry.block) {
    place_gathered(*file, writer, writes);
    file->append(std::move(*entry.block), writes);
  } else if (!file->gathered) {
    file->gathered = std::move(entry.rows);
  } else if (entry.rows) {
    file->gathered->append(*entry.rows);
    if (file->gathered->rows() >= gathered_rows) place_gathered(*file, writer, writes);
  }
}

void FileSet::place_gathered(OpenFile& file, Writer& writer, std::vector<Write>& writes) {
  if (!file.gathered || file.gathered->rows() == 0) return;
  file.append(writer.encode(*file.gathered), writes);
  file.gathered->clear();
}

void FileSet::end_file(OpenFile& file, Writer& writer, std::vector<Write>& writes) {
  if (!file.framing) return;
  place_gathered(file, writer, writes);
  Bytes tail;
  file.framing->write_tail(file.written.bytes, tail);
  file.append(std::move(tail), false, writes);
  file.framing.reset();
  file.gathered.reset();
}

void FileSet::perform(std::vector<Write>& writes) {
  for (auto write = writes.begin(); write != writes.end();) {
    const std::string* const name = write->file;
    format::File file(folder_ + "/" + *name, format::File::Mode::write);
    for (; write != writes.end() && write->file == name; ++write) file.write(write->offset, write->bytes);
    file.close();
  }
  const std::lock_guard lock(spare_mutex_);
  for (Write& write : writes) {
    if (write.reusable) spare_buffers_.push_back(std::move(write.bytes));
  }
}

std::vector<WrittenFile> FileSet::finish() {
  Writer writer(*this);
  std::vector<WrittenFile> written;
  for (const auto& [name, file] : files_) {
    std::vector<Write> writes;
    end_file(*file, writer, writes);
    perform(writes);
    written.push_back(file->written);
  }
  return written;
}

}  // namespace otfmill::output
