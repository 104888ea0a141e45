// Makes a small real trace long: its events again and again, one run after the other. The mix of records, their sizes,
// the mapping tables and the gaps between events stay those of the real run.
//
//   repeat_trace ANCHOR TIMES DIR     ->  DIR/traces.otf2
//
// The result serves to measure speed and memory only: the declared counts and length stay those of one run, and each
// run has its own MPI_Init. The source must be sound and little-endian.
#include <otf2/otf2.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

namespace fs = std::filesystem;

enum Code : char { end_of_buffer = 1, end_of_file = 2, chunk_header = 3, timestamp = 5, attributes = 6 };
constexpr char little_endian = 0x42;
constexpr size_t header_bytes = 18;
constexpr size_t timestamp_bytes = 9;
constexpr size_t end_bytes = 2;

struct Event {
  uint64_t time;
  std::string_view bytes;  ///< With its attribute list.
};

struct EventFile {
  std::string bytes;
  std::vector<Event> events;
};

uint64_t load(const char* from) {
  uint64_t value = 0;
  std::memcpy(&value, from, sizeof value);
  return value;
}

std::string stored(uint64_t value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

/// These kinds hold one packed number and no length, and 0xff there means "undefined".
bool has_no_length(char code) {
  return code == 12 || code == 13 || code == 16 || code == 17 || code == 20 || code == 21 || code == 24 ||
         (code >= 28 && code <= 30);
}

size_t record_bytes(const char* record) {
  const auto size = static_cast<unsigned char>(record[1]);
  if (size != 0xff) return 2 + size;
  return has_no_length(record[0]) ? 2 : 10 + load(record + 2);
}

void read_events(const fs::path& path, size_t chunk_bytes, EventFile& file) {
  file.bytes.resize(fs::file_size(path));
  if (!std::ifstream(path, std::ios::binary).read(file.bytes.data(), static_cast<std::streamsize>(file.bytes.size())))
    throw std::runtime_error("cannot read " + path.string());
  const std::string_view bytes = file.bytes;
  uint64_t now = 0;
  for (size_t chunk = 0; chunk < bytes.size(); chunk += chunk_bytes) {
    const size_t end = std::min(bytes.size(), chunk + chunk_bytes);
    for (size_t at = chunk + header_bytes; at < end && static_cast<unsigned char>(bytes[at]) >= timestamp;) {
      if (bytes[at] == timestamp) {
        now = load(&bytes[at + 1]);
        at += timestamp_bytes;
      }
      size_t size = bytes[at] == attributes ? record_bytes(&bytes[at]) : 0;
      size += record_bytes(&bytes[at + size]);
      file.events.push_back({now, bytes.substr(at, size)});
      at += size;
    }
  }
}

void write_events(const fs::path& path, size_t chunk_bytes, const std::vector<Event>& events, int times,
                  uint64_t period) {
  std::ofstream out(path, std::ios::binary);
  std::string body;
  uint64_t first_in_chunk = 1;
  uint64_t count = 0;
  uint64_t now = 0;
  const auto write_chunk = [&] {
    out << char{chunk_header} << little_endian << stored(first_in_chunk) << stored(count) << body;
    first_in_chunk = count + 1;
    body.clear();
  };
  for (int run = 0; run < times; ++run) {
    for (const Event& event : events) {
      if (header_bytes + body.size() + timestamp_bytes + event.bytes.size() + end_bytes > chunk_bytes) {
        body.resize(chunk_bytes - header_bytes);
        write_chunk();
      }
      const uint64_t time = event.time + run * period;
      if (body.empty() || time != now) body += char{timestamp} + stored(time);
      now = time;
      body += event.bytes;
      ++count;
    }
  }
  body += {end_of_file, end_of_buffer};
  write_chunk();
  if (!out.flush()) throw std::runtime_error("cannot write " + path.string());
}

uint64_t event_chunk_bytes(const fs::path& anchor) {
  OTF2_Reader* reader = OTF2_Reader_Open(anchor.c_str());
  if (reader == nullptr) throw std::runtime_error("cannot open " + anchor.string());
  uint64_t events = 0;
  uint64_t definitions = 0;
  OTF2_Reader_GetChunkSize(reader, &events, &definitions);
  OTF2_Reader_Close(reader);
  return events;
}

void repeat(const fs::path& anchor, int times, const fs::path& folder) {
  const uint64_t chunk_bytes = event_chunk_bytes(anchor);
  const fs::path source = fs::path(anchor).replace_extension();
  const fs::path target = folder / "traces";
  fs::create_directories(target);
  fs::copy_file(source.string() + ".def", folder / "traces.def");

  std::map<fs::path, EventFile> files;
  uint64_t longest = 0;
  uint64_t total = 0;
  for (const fs::path& path : fs::directory_iterator(source)) {
    if (path.extension() == ".def") fs::copy_file(path, target / path.filename());
    if (path.extension() != ".evt") continue;
    EventFile& file = files[path.filename()];
    read_events(path, chunk_bytes, file);
    if (!file.events.empty()) longest = std::max(longest, file.events.back().time - file.events.front().time);
    total += file.events.size() * times;
  }
  const uint64_t period = longest + longest / 8 + 1;
  for (const auto& [name, file] : files) write_events(target / name, chunk_bytes, file.events, times, period);
  // Last, so that an archive with an anchor is whole.
  fs::copy_file(anchor, folder / "traces.otf2");
  std::printf("%llu events in %zu locations\n", static_cast<unsigned long long>(total), files.size());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: repeat_trace ANCHOR TIMES DIR\n");
    return 2;
  }
  try {
    repeat(argv[1], std::stoi(argv[2]), argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "repeat_trace: %s\n", error.what());
    return 1;
  }
}
