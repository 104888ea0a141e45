// Puts the decoder and the encoder in reach of the Python tests. Ids and times stay as they are stored.
//
//   record_text read STEM FILE...    prints the records of STEM.def, STEM/0.evt and so on, given as .def, /0.evt
//   record_text write STEM           writes the archive whose records are on standard input
//
// A line is FILE KIND NAME=VALUE... A value is a number, hexadecimal text, or KEY:TYPE:BITS, for each item of a list.

#include <cstdio>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "format/anchor.hpp"
#include "format/chunk_writer.hpp"
#include "format/decode.hpp"
#include "format/definition_file.hpp"
#include "format/event_frames.hpp"
#include "format/file.hpp"

namespace {

using namespace otfmill;
using namespace otfmill::format;

Section section_of(const std::string& file) {
  if (file.ends_with(".evt")) return Section::event;
  if (file == ".marker") return Section::marker;
  return file == ".def" ? Section::definition : Section::local_definition;
}

std::string name_of_field(const FieldType& field) {
  return field.meaning == Meaning::self ? "self" : std::string(field.name);
}

bool holds_items(const FieldType& field) { return field.is_list() || field.wire == Wire::value; }

void print_item(std::uint64_t key, Value value) {
  std::cout << key << ':' << static_cast<int>(value.type) << ':' << value.bits << ',';
}

void print_record(const std::string& file, const Record& record) {
  std::cout << '\n' << file << ' ' << type_of(record).name;
  for (const FieldType& field : type_of(record).fields) {
    std::cout << ' ' << name_of_field(field) << '=';
    if (holds_items(field)) {
      for (const Item& item : record.items) print_item(item.key, item.value);
    } else if (field.wire == Wire::text) {
      const std::string_view text = record.text.c_str() + record.fields[field.index];
      std::cout << 'x' << std::hex;
      for (const unsigned char byte : text) std::cout << byte / 16 << byte % 16;
      std::cout << std::dec;
    } else {
      std::cout << record.fields[field.index];
    }
  }
}

void print_chunk_of_events(const std::string& file, ByteSpan chunk, bool last) {
  const bool big_endian = decode_chunk_header(chunk).big_endian;
  FramingPosition position{chunk_header_bytes};
  EventFrames frames;
  if (const auto failure = frame_events(chunk, big_endian, position, frames)) throw Malformed(*failure);
  check_chunk_end(chunk, position.offset, last);

  const auto* list = frames.attribute_lists.begin();
  for (std::size_t event = 0; event < frames.size(); ++event) {
    std::vector<AttributeValue> attributes;
    if (list != frames.attribute_lists.end() && list->event == event) {
      ByteReader reader(chunk, (list++)->offset, big_endian);
      decode_attribute_list(reader, attributes);
    }
    const RecordType* type = find_record_type(Section::event, frames.codes[event]);
    if (type == nullptr) continue;
    Record record{.code = type->code, .fields = {frames.operands[event]}};
    if (type->name != "enter" && type->name != "leave") {
      ByteReader reader(chunk, frames.operands[event], big_endian);
      decode_record(*type, reader, record);
    }
    print_record(file, record);
    std::cout << " @time=" << frames.ticks[event] << " @attributes=";
    for (const AttributeValue& entry : attributes) print_item(entry.attribute.value, entry.value);
  }
}

Bytes contents_of(const std::string& path) {
  const File file(path, File::Mode::read);
  Bytes bytes;
  file.read(0, file.size(), bytes);
  return bytes;
}

void print_file(const std::string& stem, const std::string& file) {
  const Anchor anchor = decode_anchor(contents_of(stem + ".otf2"), stem);
  const Bytes bytes = contents_of(stem + file);
  if (section_of(file) != Section::event) {
    Record record;
    const auto summary = decode_definition_file(bytes, anchor.definition_chunk_bytes, section_of(file), record,
                                                [&](auto /*place*/) { print_record(file, record); });
    if (summary.fault) throw std::runtime_error(file + ": " + summary.fault->cause);
    return;
  }
  for (std::uint64_t chunk = 0; chunk < chunk_count(bytes.size(), anchor.event_chunk_bytes); ++chunk) {
    const ChunkExtent extent = chunk_extent(bytes.size(), anchor.event_chunk_bytes, chunk);
    print_chunk_of_events(file, ByteSpan(bytes).subspan(extent.offset, extent.bytes), extent.last);
  }
}

std::vector<Item> parse_items(const std::string& text) {
  std::vector<Item> items;
  std::istringstream stream(text);
  Item item;
  int type = 0;
  for (char separator = 0; stream >> item.key >> separator >> type >> separator >> item.value.bits >> separator;) {
    item.value.type = static_cast<ValueType>(type);
    items.push_back(item);
  }
  return items;
}

const RecordType& type_named(Section section, const std::string& kind) {
  for (int code = 0; code <= UINT8_MAX; ++code) {
    const RecordType* type = find_record_type(section, code);
    if (type != nullptr && type->name == kind) return *type;
  }
  throw std::runtime_error("no record " + kind);
}

Record parse_record(const RecordType& type, const std::map<std::string, std::string>& values) {
  Record record{.section = type.section, .code = type.code};
  for (const FieldType& field : type.fields) {
    const std::string& value = values.at(name_of_field(field));
    if (holds_items(field)) {
      record.items = parse_items(value);
    } else if (field.wire == Wire::text) {
      record.fields[field.index] = record.text.size();
      for (std::size_t at = 1; at < value.size(); at += 2) {
        record.text.push_back(static_cast<char>(std::stoi(value.substr(at, 2), nullptr, 16)));
      }
      record.text.push_back('\0');
    } else {
      record.fields[field.index] = std::stoull(value);
    }
  }
  return record;
}

void write_line(const std::string& file, std::istream& words, ChunkWriter& writer) {
  std::string kind;
  words >> kind;
  std::map<std::string, std::string> values;
  for (std::string word; words >> word;) values[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  const Record record = parse_record(type_named(section_of(file), kind), values);
  if (record.section != Section::event) return writer.write(record);
  std::vector<AttributeValue> attributes;
  for (const Item& item : parse_items(values.at("@attributes"))) {
    attributes.push_back({AttributeId{static_cast<std::uint32_t>(item.key)}, item.value});
  }
  writer.write(Ticks{std::stoull(values.at("@time"))}, record, attributes);
}

void write_archive(const std::string& stem) {
  constexpr std::uint64_t smallest_chunk_of_libotf2 = 256 * 1024;
  Anchor anchor{.event_chunk_bytes = smallest_chunk_of_libotf2, .definition_chunk_bytes = smallest_chunk_of_libotf2};
  std::map<std::string, ChunkWriter> writers;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::string file;
    words >> file;
    write_line(file, words, writers.try_emplace(file, stem + file, smallest_chunk_of_libotf2).first->second);
  }
  for (auto& [file, writer] : writers) {
    writer.finish();
    if (file.ends_with(".evt")) ++anchor.location_count;
  }
  anchor.definition_count = writers.at(".def").records();
  write_file(stem + ".otf2", encode_anchor(anchor));
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  const std::vector<std::string> arguments(argv, argv + argc);
  if (arguments.at(1) == "write") write_archive(arguments.at(2));
  for (std::size_t file = 3; file < arguments.size(); ++file) print_file(arguments[2], arguments[file]);
}
