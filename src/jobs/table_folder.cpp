#include "jobs/table_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <vector>

#include "convert/tables/table_set.hpp"
#include "jobs/moves.hpp"
#include "otfmill/error.hpp"

namespace otfmill::jobs {
namespace {

namespace fs = std::filesystem;

bool is_part(const fs::path& file) {
  constexpr std::string_view prefix = "part-";
  const std::string stem = file.stem();
  const auto formats = output::file_formats();
  return stem.starts_with(prefix) && stem.size() >= prefix.size() + 5 &&
         stem.find_first_not_of("0123456789", prefix.size()) == std::string::npos &&
         std::any_of(formats.begin(), formats.end(),
                     [&](const auto& format) { return file.extension() == "." + std::string(format.name); });
}

struct OldTable {
  fs::path folder;
  std::vector<fs::path> parts;
  bool holds_only_parts = true;
};

std::vector<OldTable> find_old_tables(const fs::path& folder) {
  std::vector<OldTable> found;
  for (const conversion::TableKind& kind : conversion::table_kinds()) {
    OldTable table{folder / kind.name, {}};
    std::error_code error;
    for (fs::directory_iterator entry(table.folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      if (is_part(entry->path()))
        table.parts.push_back(entry->path());
      else
        table.holds_only_parts = false;
    }
    if (!table.parts.empty()) found.push_back(std::move(table));
  }
  return found;
}

}  // namespace

std::string staged_part_name(std::string_view table, std::size_t share, std::size_t part) {
  return fmt::format("{}.{:07}.{:07}", table, share, part);
}

std::string_view table_of(const output::WrittenFile& staged) {
  return std::string_view(staged.name).substr(0, staged.name.find('.'));
}

void require_no_tables(const std::string& folder) {
  const std::vector<OldTable> old = find_old_tables(folder);
  if (old.empty()) return;
  throw FileError(fmt::format("{}: the folder already holds tables, such as '{}'; use --force to replace them", folder,
                              old.front().folder.filename().string()));
}

void publish_tables(const output::StagingFolder& staging, std::span<const output::WrittenFile> staged,
                    std::string_view extension) {
  const fs::path hidden = staging.path();
  const fs::path folder = staging.parent();
  std::map<std::string_view, std::vector<std::string>> new_parts;
  for (const output::WrittenFile& file : staged) {
    std::vector<std::string>& parts = new_parts[table_of(file)];
    if (parts.empty()) output::make_folders(hidden / table_of(file));
    parts.push_back(fmt::format("part-{:05}.{}", parts.size(), extension));
    output::move_path(hidden / file.name, hidden / table_of(file) / parts.back());
    output::inherit_mode(hidden / table_of(file) / parts.back(), folder / table_of(file) / parts.back());
  }
  for (const auto& [table, parts] : new_parts) {
    if (std::error_code error; fs::is_directory(folder / table, error))
      output::inherit_mode(hidden / table, folder / table);
  }

  // A table's folder moves as one, unless it holds files of the user's too.
  Moves moves;
  std::size_t replaced = 0;
  const auto take_away = [&](const fs::path& path) {
    moves.move(path, hidden / fmt::format("replaced-{}", replaced++));
  };
  std::error_code error;
  for (const OldTable& table : find_old_tables(folder)) {
    if (table.holds_only_parts && !fs::is_symlink(table.folder, error))
      take_away(table.folder);
    else
      std::for_each(table.parts.begin(), table.parts.end(), take_away);
  }
  for (const auto& [table, parts] : new_parts) {
    if (!fs::is_directory(folder / table, error)) {
      moves.move(hidden / table, folder / table);
      continue;
    }
    for (const std::string& part : parts) moves.move(hidden / table / part, folder / table / part);
  }
  moves.keep();
}

}  // namespace otfmill::jobs
