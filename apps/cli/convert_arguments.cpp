#include "cli/convert_arguments.hpp"

#include "otfmill/error.hpp"
#include "trace/selection_text.hpp"

namespace otfmill::cli {

ConvertArguments::ConvertArguments(Command& command) : trace_(command) {
  std::vector<std::string> formats;
  for (const output::FileFormat& format : output::file_formats()) formats.emplace_back(format.name);
  command.option("-o,--output", &settings_.folder, "DIR", "The folder to write to").required();
  command.option("--format", &settings_.options.format, "", "The files' format (default: parquet)").one_of(formats);
  command.option("--layout", &layout_, "", "A folder for each table (the default), or FastOTF2's files")
      .one_of({"tables", "fastotf2"});
  command.option("--compression", &settings_.options.compression, "", "Of Parquet's pages (default: none)")
      .one_of({"none", "zstd"});
  command
      .option("--encoding", &settings_.options.encoding, "",
              "plain is larger, for readers without delta encoding (default: auto)")
      .one_of({"auto", "plain"});
  command.option("--tables", &tables_, "A,B", "Only these tables; `default` stands for the usual ones");
  command.flag("--force", &settings_.options.force, "Replace the tables that DIR holds");
  command.flag("--raw-text", &settings_.options.raw_text,
               "In CSV, put no apostrophe before a name that starts with = + - @");
  command.flag("--timings", &timings_, "Show where the time went, by phase and thread");
}

jobs::ConvertSettings ConvertArguments::settings() const {
  jobs::ConvertSettings settings = settings_;
  settings.read = trace_.plain_read_options();
  settings.options.layout = layout_ == "tables" ? Layout::tables : Layout::fastotf2;
  for (const std::string& list : tables_) {
    for (std::string& name : trace::split_list(list)) settings.options.tables.push_back(std::move(name));
  }
  if (!tables_.empty() && settings.options.tables.empty()) throw UsageError("--tables names no table");
  return settings;
}

}  // namespace otfmill::cli
