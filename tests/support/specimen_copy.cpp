#include "support/specimen_copy.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "format/file.hpp"
#include "scan/scanner.hpp"

namespace otfmill::testing {
namespace {

class RowCollector : public scan::Consumer {
 public:
  RowCollector(const scan::Scanner& scanner, Rows& rows)
      : Consumer({scan::Contents::everything(scan::CallDetail::rows)}), archive_(scanner.archive()), rows_(rows) {
    needs.contents.owners = scan::OwnerDetail::switches;
  }

  void in_order(const scan::Piece& piece) override {
    const std::string place =
        fmt::format("{} {} {} ", piece.location->id.value, archive_.locations().process_name(*piece.location),
                    archive_.locations().thread_name(*piece.location));
    add_calls(piece, rows_[place + "calls"]);
    add_events(piece, rows_[place + "events"]);
    std::vector<std::string>& samples = rows_[place + "samples"];
    for (const scan::Sample& sample : piece.samples) {
      const auto name = (*archive_.members().names())[archive_.members()[sample.member].name];
      samples.push_back(fmt::format("{} {} {}", piece.times[sample.event], name, sample.bits));
    }
    std::vector<std::string>& attributes = rows_[place + "attributes"];
    for (const auto& [event, entry] : piece.attributes) {
      attributes.push_back(fmt::format("{} {} {}", piece.first_event + event, entry.attribute.value, entry.value.bits));
    }
  }

 private:
  void add_calls(const scan::Piece& piece, std::vector<std::string>& rows) const {
    const scan::Calls& calls = piece.calls;
    for (std::size_t i = 0; i < calls.finished(); ++i) {
      const auto name = (*archive_.regions().names())[archive_.regions()[calls.region[i]].name];
      rows.push_back(fmt::format("{} {} {} {} {} {}", calls.event[i], name, calls.depth[i], calls.start[i],
                                 calls.end[i], calls.self[i]));
    }
  }

  static void add_events(const scan::Piece& piece, std::vector<std::string>& rows) {
    for (const scan::OtherEvent& other : piece.others.in_order) {
      const auto& type = *format::find_record_type(format::Section::event, piece.codes[other.event]);

      std::string row = fmt::format("{} {} {}", piece.first_event + other.event, piece.times[other.event], type.name);
      for (const format::FieldType& field : type.fields)
        row += " " + std::to_string(piece.others.of(other.kind).field(field.index)[other.row]);
      rows.push_back(row);
    }
  }

  const trace::Archive& archive_;
  Rows& rows_;
};

}  // namespace

SpecimenCopy::SpecimenCopy() : folder_(std::filesystem::temp_directory_path() / "otfmill-specimen-XXXXXX") {
  if (::mkdtemp(folder_.data()) == nullptr) format::throw_file_error(folder_, "create", errno);
  std::filesystem::copy(OTFMILL_SPECIMEN, folder_, std::filesystem::copy_options::recursive);
}

SpecimenCopy::~SpecimenCopy() { std::filesystem::remove_all(folder_); }

format::Bytes SpecimenCopy::original(const std::string& file) {
  const format::File source(OTFMILL_SPECIMEN "/" + file, format::File::Mode::read);
  format::Bytes bytes;
  source.read(0, source.size(), bytes);
  return bytes;
}

void SpecimenCopy::replace(const std::string& file, format::ByteSpan bytes) const {
  // Writing over a file in place would make ext4 wait for the disk.
  std::filesystem::remove(path(file));
  format::write_file(path(file), bytes);
}

ScanOutcome scan_rows(const std::string& anchor, bool salvage) {
  const trace::Archive archive(anchor, {.salvage = salvage});
  scan::Scanner scanner(archive, {.threads = 1});
  ScanOutcome outcome;
  scanner.add<RowCollector>(outcome.rows);
  scanner.scan();
  for (const trace::Damage& damage : scanner.report().findings.damage) outcome.damaged_files.push_back(damage.path);
  return outcome;
}

}  // namespace otfmill::testing
