#include "output/file_set.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "format/file.hpp"
#include "otfmill/error.hpp"

namespace otfmill::output {
namespace {

/// Gathered rows are encoded in order, so only few may be.
constexpr std::size_t few_rows = 2048;
constexpr std::size_t gathered_rows = table::batch_rows / 4;
/// After this many blocks for one file, a unit's small batches are gathered whatever the caller says.
constexpr std::size_t many_blocks_in_a_unit = 16;
/// A file that has used three quarters of the format's blocks is crowded: its further blocks have this many rows.
constexpr std::size_t crowded_rows = 16 * table::batch_rows;

/// Moves the bytes from `begin` to `end` of a file further back.
void shift_bytes(const std::string& path, std::uint64_t begin, std::uint64_t end, std::uint64_t distance) {
  constexpr std::uint64_t portion = std::uint64_t{1} << 20;
  const format::File from(path, format::File::Mode::read);
  format::File to(path, format::File::Mode::write);
  for (Bytes bytes; end > begin;) {
    const std::uint64_t count = std::min(end - begin, portion);
    end -= count;
    from.read(end, count, bytes);
    to.write(end + distance, bytes);
  }
  to.close();
}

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
  const table::Schema* reusable_for;  ///< Null unless the bytes are a block.
};

struct FileSet::OpenFile {
  table::SchemaPtr schema;
  WrittenFile written;
  std::unique_ptr<Framing> framing;  ///< Null once the file has ended.
  std::optional<Batch> gathered;
  std::uint64_t head_bytes = 0;
  std::size_t blocks = 0;
  bool crowded = false;

  void append(Bytes bytes, bool reusable, std::vector<Write>& writes) {
    const std::uint64_t offset = std::exchange(written.bytes, written.bytes + bytes.size());
    writes.push_back({&written.name, offset, std::move(bytes), reusable ? schema.get() : nullptr});
  }
};

FileSet::FileSet(std::string folder, const FileFormat& format, FormatOptions options)
    : folder_(std::move(folder)), format_(format), options_(options) {}

FileSet::~FileSet() = default;

FileSet::Writer::Writer(FileSet& files) : files_(files), encoder_(files.format_.make_encoder(files.options_)) {}

FileSet::Writer::~Writer() = default;

Block FileSet::Writer::encode(const Batch& batch) {
  Block block{.rows = batch.rows()};
  {
    const std::lock_guard lock(files_.spare_mutex_);
    std::vector<Bytes>& spare = files_.spare_buffers_[batch.schema.get()];
    if (!spare.empty()) {
      block.bytes = std::move(spare.back());
      spare.pop_back();
    }
  }
  block.bytes.clear();
  encoder_->encode(batch, block);
  return block;
}

void FileSet::Writer::add(const std::string& file, const Batch& batch, bool gather) {
  batch.check();
  const bool small = batch.rows() < few_rows && (gather || ++small_batches_[file] > many_blocks_in_a_unit);
  if (batch.rows() == 0 || small || files_.is_crowded(file))
    return entries_.push_back({file, batch.schema, std::nullopt, batch});
  table::each_slice(batch, [&](const Batch& slice) {
    entries_.push_back({file, batch.schema, encode(slice), std::nullopt});
  });
}

void FileSet::Writer::close(const std::string& file) {
  entries_.push_back({file, nullptr, std::nullopt, std::nullopt});
}

void FileSet::Writer::commit(std::size_t unit) {
  small_batches_.clear();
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
    // An outdated head is replaced in `finish`, when no block is being written.
    const auto found = files_.find(entry.file);
    if (found != files_.end() && found->second->framing && !found->second->framing->head_is_outdated())
      end_file(*found->second, writer, writes);
    return;
  }
  std::unique_ptr<OpenFile>& file = files_[entry.file];
  if (!file) {
    file = std::make_unique<OpenFile>();
    file->written.name = entry.file;
    file->schema = entry.schema;
    file->framing = format_.make_framing(entry.schema);
    Bytes head;
    file->framing->write_head(head);
    file->head_bytes = head.size();
    file->append(std::move(head), false, writes);
  }
  if (entry.schema != file->schema) throw std::logic_error(entry.file + ": a file has one schema");
  if (entry.block) {
    place_gathered(*file, writer, writes);
    place_block(*file, std::move(*entry.block), writes);
  } else if (!file->gathered) {
    file->gathered = std::move(entry.rows);
  } else if (entry.rows) {
    file->gathered->append(*entry.rows);
    if (file->gathered->rows() >= (file->crowded ? crowded_rows : gathered_rows)) place_gathered(*file, writer, writes);
  }
}

void FileSet::place_block(OpenFile& file, Block block, std::vector<Write>& writes) {
  if (++file.blocks > format_.most_blocks) {
    throw LimitError(fmt::format("{}: a {} file cannot hold more than {} groups of rows; select a part of the trace",
                                 file.written.name, format_.name, format_.most_blocks));
  }
  if (file.blocks == format_.most_blocks - format_.most_blocks / 4) {
    file.crowded = true;
    const std::lock_guard lock(crowded_mutex_);
    crowded_.insert(file.written.name);
  }
  file.framing->place(block, file.written.bytes);
  file.written.rows += block.rows;
  file.append(std::move(block.bytes), true, writes);
}

bool FileSet::is_crowded(const std::string& file) {
  const std::lock_guard lock(crowded_mutex_);
  return crowded_.contains(file);
}

void FileSet::place_gathered(OpenFile& file, Writer& writer, std::vector<Write>& writes) {
  if (!file.gathered || file.gathered->rows() == 0) return;
  place_block(file, writer.encode(*file.gathered), writes);
  file.gathered->clear();
}

void FileSet::end_file(OpenFile& file, Writer& writer, std::vector<Write>& writes) {
  if (!file.framing) return;
  place_gathered(file, writer, writes);
  Bytes tail;
  file.framing->write_tail(tail);
  file.append(std::move(tail), false, writes);
  file.framing.reset();
  file.gathered.reset();
}

void FileSet::replace_head(OpenFile& file, std::vector<Write>& writes) {
  Bytes head;
  file.framing->write_head(head);
  const std::uint64_t growth = head.size() - file.head_bytes;
  if (growth > 0) shift_bytes(folder_ + "/" + file.written.name, file.head_bytes, file.written.bytes, growth);
  file.written.bytes += growth;
  writes.push_back({&file.written.name, 0, std::move(head), nullptr});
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
    if (write.reusable_for != nullptr) spare_buffers_[write.reusable_for].push_back(std::move(write.bytes));
  }
}

std::vector<WrittenFile> FileSet::finish() {
  Writer writer(*this);
  std::vector<WrittenFile> written;
  for (const auto& [name, file] : files_) {
    std::vector<Write> writes;
    if (file->framing && file->framing->head_is_outdated()) replace_head(*file, writes);
    end_file(*file, writer, writes);
    perform(writes);
    written.push_back(file->written);
  }
  return written;
}

}  // namespace otfmill::output
