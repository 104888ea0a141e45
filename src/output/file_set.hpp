#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/in_order.hpp"
#include "output/file_format.hpp"

namespace otfmill::output {

struct WrittenFile {
  std::string name;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;

  static auto fields(auto& it) { return std::tie(it.name, it.rows, it.bytes); }
};

/// Files in one folder that many threads write at once, with the rows in the order of the units of work. Threads
/// encode and write side by side; only giving each block its offset happens in order. A file is open only while a
/// block is written to it.
class FileSet {
  struct Entry;
  struct Write;

 public:
  FileSet(std::string folder, const FileFormat& format, FormatOptions options);
  ~FileSet();

  /// Not thread-safe: use one per thread.
  class Writer {
   public:
    explicit Writer(FileSet& files);
    ~Writer();

    /// An empty batch makes sure that the file exists. With `gather`, few rows wait for more, so that a rare kind of
    /// event does not get a row group for each unit.
    void add(const std::string& file, const Batch& batch, bool gather);
    /// Ends the file, if it has been begun.
    void close(const std::string& file);
    /// Hands over all since the last commit. Each unit from 0 up must be committed once, by some writer.
    void commit(std::size_t unit);

   private:
    friend class FileSet;
    Block encode(const Batch& batch);

    FileSet& files_;
    std::unique_ptr<Encoder> encoder_;
    std::vector<Entry> entries_;
    /// By file, since the last commit.
    std::map<std::string, std::size_t> small_batches_;
  };

  /// Ends the files that are still open, and lists all by name. No writer may be at work.
  std::vector<WrittenFile> finish();

 private:
  struct OpenFile;

  void place(Entry& entry, Writer& writer, std::vector<Write>& writes);
  void place_block(OpenFile& file, Block block, std::vector<Write>& writes);
  void place_gathered(OpenFile& file, Writer& writer, std::vector<Write>& writes);
  void end_file(OpenFile& file, Writer& writer, std::vector<Write>& writes);
  void replace_head(OpenFile& file, std::vector<Write>& writes);
  bool is_crowded(const std::string& file);
  void perform(std::vector<Write>& writes);

  std::string folder_;
  const FileFormat& format_;
  FormatOptions options_;

  std::mutex order_mutex_;
  base::InOrder<std::vector<Entry>> units_;
  std::map<std::string, std::unique_ptr<OpenFile>> files_;

  /// The files that are about to run out of blocks. All their rows are gathered.
  std::mutex crowded_mutex_;
  std::set<std::string> crowded_;

  /// Touching fresh memory costs more than encoding into it, so large buffers go round.
  std::mutex spare_mutex_;
  /// By table, so that not every buffer grows to the size of the largest block.
  std::map<const table::Schema*, std::vector<Bytes>> spare_buffers_;
};

}  // namespace otfmill::output
