#include "trace/packed_file.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/shared_library.hpp"
#include "format/anchor.hpp"
#include "format/limits.hpp"
#include "otfmill/error.hpp"

namespace otfmill::trace {
namespace {

namespace fs = std::filesystem;

struct Libarchive {
  base::SharedLibrary library{"libarchive.so.13", "reading a packed trace"};
  OTFMILL_FUNCTION_OF(library, archive_read_new);
  OTFMILL_FUNCTION_OF(library, archive_read_free);
  OTFMILL_FUNCTION_OF(library, archive_read_support_format_tar);
  OTFMILL_FUNCTION_OF(library, archive_read_support_format_zip_seekable);
  OTFMILL_FUNCTION_OF(library, archive_read_support_filter_bzip2);
  OTFMILL_FUNCTION_OF(library, archive_read_support_filter_gzip);
  OTFMILL_FUNCTION_OF(library, archive_read_support_filter_xz);
  OTFMILL_FUNCTION_OF(library, archive_read_support_filter_zstd);
  OTFMILL_FUNCTION_OF(library, archive_read_open_filename);
  OTFMILL_FUNCTION_OF(library, archive_read_next_header);
  OTFMILL_FUNCTION_OF(library, archive_read_header_position);
  OTFMILL_FUNCTION_OF(library, archive_read_data);
  OTFMILL_FUNCTION_OF(library, archive_filter_bytes);
  OTFMILL_FUNCTION_OF(library, archive_format);
  OTFMILL_FUNCTION_OF(library, archive_error_string);
  OTFMILL_FUNCTION_OF(library, archive_entry_pathname);
  OTFMILL_FUNCTION_OF(library, archive_entry_hardlink);
  OTFMILL_FUNCTION_OF(library, archive_entry_symlink);
  OTFMILL_FUNCTION_OF(library, archive_entry_filetype);
  OTFMILL_FUNCTION_OF(library, archive_entry_size);
};

const Libarchive& libarchive() {
  static const Libarchive loaded;
  return loaded;
}

/// libarchive converts names to the thread's locale, and drops those that the "C" locale cannot hold.
class Utf8Locale {
 public:
  Utf8Locale() : utf8_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(::uselocale(utf8_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    ::uselocale(before_);
    if (utf8_ != nullptr) ::freelocale(utf8_);
  }

 private:
  locale_t utf8_;
  locale_t before_;
};

/// Members start on a page. So each takes some room, and the limit on the unpacked size bounds their number too.
constexpr std::uint64_t member_alignment = 4096;

class Unpacker {
 public:
  explicit Unpacker(const std::string& path)
      : path_(path),
        packed_bytes_(format::File(path, format::File::Mode::read).size()),
        reader_(lib_.archive_read_new(), lib_.archive_read_free) {
    if (!reader_) throw std::bad_alloc();
    // The seekable reader needs a zip file's index, which is at its end, and so notices a cut.
    for (const auto support : {lib_.archive_read_support_format_tar, lib_.archive_read_support_format_zip_seekable,
                               lib_.archive_read_support_filter_bzip2, lib_.archive_read_support_filter_gzip,
                               lib_.archive_read_support_filter_xz, lib_.archive_read_support_filter_zstd}) {
      support(reader_.get());
    }
    buffer_.resize(std::size_t{256} << 10);
    if (lib_.archive_read_open_filename(reader_.get(), path.c_str(), buffer_.size()) != ARCHIVE_OK)
      fail("it is cut off, or is neither a tar nor a zip file");
  }

  std::shared_ptr<const format::UnpackedFiles> unpack() {
    while (archive_entry* const entry = next_entry()) {
      count(member_alignment);
      const char* const name = lib_.archive_entry_pathname(entry);
      if (name == nullptr) continue;
      if (const char* const original = lib_.archive_entry_hardlink(entry))
        links_.emplace_back(path_of(name), path_of(original));
      else if (const char* const target = lib_.archive_entry_symlink(entry))
        links_.emplace_back(path_of(name), path_of(fs::path(name).parent_path() / target));
      else if (lib_.archive_entry_filetype(entry) == AE_IFREG)
        take_file(path_of(name), static_cast<std::uint64_t>(lib_.archive_entry_size(entry)));
    }
    auto& members = files_->members;
    for (const auto& [link, target] : links_) {
      if (const auto found = members.find(target); found != members.end()) members[link] = found->second;
    }
    return files_;
  }

 private:
  [[nodiscard]] std::string path_of(const fs::path& member) const {
    return path_ + (fs::path("/") / member).lexically_normal().string();
  }

  /// Null at the end.
  archive_entry* next_entry() {
    archive_entry* entry = nullptr;
    const int status = lib_.archive_read_next_header(reader_.get(), &entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) return entry;
    if (status != ARCHIVE_EOF) fail("it is cut off or damaged");
    // libarchive takes a tar file that stops between two members for whole.
    const bool is_tar = (lib_.archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    if (is_tar && lib_.archive_filter_bytes(reader_.get(), 0) == lib_.archive_read_header_position(reader_.get()))
      throw DamageError(path_ + ": cannot unpack: it is cut off (the end mark is missing)");
    return nullptr;
  }

  void take_file(const std::string& path, std::uint64_t declared_bytes) {
    count(declared_bytes);
    format::ByteSpan data = next_data();
    const fs::path extension = fs::path(path).extension();
    const bool wanted = extension == ".evt" || extension == ".def" || extension == ".marker" || extension == ".otf2" ||
                        format::looks_like_anchor(data);
    format::FileExtent extent{end_, 0};
    for (; !data.empty(); data = next_data()) {
      if (wanted) files_->scratch.write(extent.offset + extent.bytes, data);
      extent.bytes += data.size();
      if (extent.bytes > declared_bytes) count(data.size());
    }
    if (!wanted) return;
    files_->members[path] = extent;
    end_ += (extent.bytes + member_alignment - 1) / member_alignment * member_alignment;
  }

  /// Empty at the member's end.
  format::ByteSpan next_data() {
    const la_ssize_t got = lib_.archive_read_data(reader_.get(), buffer_.data(), buffer_.size());
    if (got < 0) fail("it is cut off or damaged");
    return {buffer_.data(), static_cast<std::size_t>(got)};
  }

  void count(std::uint64_t bytes) {
    const std::uint64_t limit = format::limits::max_unpacked_bytes(packed_bytes_);
    if (bytes > limit - counted_bytes_) {
      throw LimitError(
          fmt::format("{}: it unpacks to more than the limit of {} bytes; unpack it yourself", path_, limit));
    }
    counted_bytes_ += bytes;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    const char* const detail = lib_.archive_error_string(reader_.get());
    throw DamageError(
        fmt::format("{}: cannot unpack: {}{}", path_, cause, detail != nullptr ? fmt::format(" ({})", detail) : ""));
  }

  const Libarchive& lib_ = libarchive();
  Utf8Locale locale_;
  std::string path_;
  std::uint64_t packed_bytes_;
  std::unique_ptr<::archive, int (*)(::archive*)> reader_;
  std::shared_ptr<format::UnpackedFiles> files_ = std::make_shared<format::UnpackedFiles>(format::temporary_folder());
  std::vector<std::pair<std::string, std::string>> links_;
  format::Bytes buffer_;
  std::uint64_t end_ = 0;  ///< Of the scratch file.
  std::uint64_t counted_bytes_ = 0;
};

}  // namespace

std::shared_ptr<const format::UnpackedFiles> unpack(const std::string& path) { return Unpacker(path).unpack(); }

}  // namespace otfmill::trace
