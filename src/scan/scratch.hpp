#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "format/file.hpp"
#include "otfmill/options.hpp"

namespace otfmill::scan {

/// Holds blocks of bytes: in memory up to a budget, and beyond that in a file without a name. Thread-safe.
class Scratch {
 public:
  /// Copies share the bytes. It must not outlive its `Scratch`.
  struct Block {
    std::shared_ptr<const unsigned char[]> in_memory;
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };

  Scratch(const ReadOptions& read, unsigned threads);

  /// Throws `FileError` if the disk is full.
  Block keep(format::ByteSpan bytes);
  /// `room` may get the bytes. This is also where long work shows its progress, and can be stopped.
  format::ByteSpan load(const Block& block, format::Bytes& room);

  /// How many bytes each thread may hold outside blocks, for one purpose.
  [[nodiscard]] std::size_t working_bytes() const { return working_bytes_; }

  /// From now on the calling thread reports progress, towards loading this many bytes. 0 ends that.
  void begin_phase(std::uint64_t bytes);
  /// For that thread, while it loads nothing itself.
  void report();

 private:
  std::int64_t budget_;
  std::size_t working_bytes_;
  std::string folder_;
  std::function<void(const Progress&)> progress_;
  std::atomic<std::int64_t> in_memory_ = 0;
  std::mutex mutex_;
  std::optional<format::File> file_;
  std::uint64_t file_bytes_ = 0;

  std::thread::id reporter_;
  std::uint64_t phase_bytes_ = 0;
  std::atomic<std::uint64_t> loaded_ = 0;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr reason_;
};

}  // namespace otfmill::scan
