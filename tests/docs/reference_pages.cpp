// Prints the generated part of docs/tables.md or docs/records.md.
//
//   reference_pages tables|records TRACE      any trace will do: the schemas need one for their dictionaries

#include <fmt/format.h>

#include <exception>
#include <string>
#include <string_view>

#include "convert/tables/table_set.hpp"

namespace {

namespace format = otfmill::format;
namespace conversion = otfmill::conversion;
namespace table = otfmill::table;

std::string type_text(const table::ColumnSchema& column) {
  constexpr const char* names[] = {"int32", "int64", "uint32", "uint64", "float64", "text"};
  return fmt::format("{}{}{}", column.list ? "list of " : "", names[static_cast<int>(column.type)],
                     column.nullable ? "?" : "");
}

void print_in_full(const table::Schema& schema) {
  fmt::print("## `{}`\n\n{}\n\n| Column | Type | Holds |\n|---|---|---|\n", schema.name, schema.doc);
  for (const table::ColumnSchema& column : schema.columns)
    fmt::print("| `{}` | {} | {} |\n", column.name, type_text(column), column.doc);
  fmt::print("\n");
}

void print_in_brief(const otfmill::trace::Archive& archive, conversion::Source source, const char* heading,
                    std::size_t first_column) {
  fmt::print("{}\n\n| Table | Columns |\n|---|---|\n", heading);
  for (const conversion::TableKind& kind : conversion::table_kinds()) {
    if (kind.source != source) continue;
    const table::SchemaPtr schema = kind.schema(archive);
    std::string columns;
    for (std::size_t index = first_column; index < schema->columns.size(); ++index) {
      columns += fmt::format("{}`{}` {}", columns.empty() ? "" : ", ", schema->columns[index].name,
                             type_text(schema->columns[index]));
    }
    fmt::print("| `{}` | {} |\n", kind.name, columns);
  }
  fmt::print("\n");
}

void print_tables(const otfmill::trace::Archive& archive) {
  for (const conversion::TableKind& kind : conversion::table_kinds()) {
    if (kind.type == nullptr) print_in_full(*kind.schema(archive));
  }
  print_in_brief(archive, conversion::Source::events,
                 "## Other events\n\nEach table starts with `location` uint64, `event` int64 and `time_ns` int64.", 3);
  print_in_brief(archive, conversion::Source::definitions, "## Definitions and markers", 0);
  print_in_brief(archive, conversion::Source::local_definitions, "## Local definitions", 0);
}

void print_records() {
  fmt::print("| Struct | Fields |\n|---|---|\n");
  for (const format::RecordType& type : format::record_types()) {
    std::string fields;
    for (const format::FieldType& field : type.fields) {
      const std::string cpp_type =
          field.is_list() ? fmt::format("std::vector<{}>", field.cpp_type) : std::string(field.cpp_type);
      fields += fmt::format("{}`{} {}`", fields.empty() ? "" : ", ", cpp_type, field.name);
    }
    fmt::print("| `{}::{}` | {} |\n", type.section == format::Section::event ? "event" : "definition", type.cpp_name,
               fields);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  if (std::string_view(argv[1]) == "tables")
    print_tables(otfmill::trace::Archive(argv[2]));
  else
    print_records();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
