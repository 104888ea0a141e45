#include "output/parquet/pages.hpp"

#include "format/copy.hpp"
#include "otfmill/error.hpp"
#include "output/parquet/thrift.hpp"

namespace otfmill::output::parquet {
namespace {

void append_page_header(const Page& page, std::size_t uncompressed_size, std::size_t stored_size, Bytes& out) {
  if (std::max(uncompressed_size, stored_size) > INT32_MAX)
    throw LimitError("the texts or lists of one row group exceed Parquet's 2 GB for a page");
  ThriftWriter header(out);
  header.i32(1, page.type);
  header.i32(2, uncompressed_size);
  header.i32(3, stored_size);
  header.begin_struct(page.type == PageType::data ? 5 : 7);
  header.i32(1, page.count);
  header.i32(2, page.encoding);
  if (page.type == PageType::data) {
    header.i32(3, Encoding::rle);
    header.i32(4, Encoding::rle);
  }
  header.end_struct();
  header.end_struct();
}

}  // namespace

PageWriter::PageWriter(Codec codec) {
  if (codec == Codec::zstd) compressor_.emplace();
}

std::size_t PageWriter::append(const Page& page, Bytes& out) {
  const std::size_t uncompressed_size = page.start.size() + page.rest.size();
  format::ByteSpan start = page.start;
  format::ByteSpan rest = page.rest;
  if (compressor_) {
    joined_.clear();
    joined_.append(std::exchange(start, {}));
    joined_.append(rest);
    rest = compressor_->compress(joined_);
  }
  const std::size_t begin = out.size();
  append_page_header(page, uncompressed_size, start.size() + rest.size(), out);
  const std::size_t header_size = out.size() - begin;
  out.append(start);
  format::copy_bytes(rest.data(), rest.size(), out.extend(rest.size()));
  return header_size + uncompressed_size;
}

}  // namespace otfmill::output::parquet
