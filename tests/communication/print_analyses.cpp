// Prints the first row that each public function of otfmill/communication.hpp gives for a trace, up to 120 ns.

#include <cstdio>
#include <string>

#include "otfmill/communication.hpp"
#include "otfmill/trace.hpp"

namespace {

void print_first_row(const otfmill::Table& table) {
  std::string line;
  for (std::size_t index = 0; index < table.columns(); ++index) {
    const otfmill::Column column = table.column(index);
    const bool text = column.type() == otfmill::ColumnType::text;
    line += (text ? std::string(column.text(0)) : std::to_string(static_cast<long>(column.real(0)))) + " ";
  }
  std::puts(line.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const otfmill::Trace trace(argv[1]);
  const otfmill::ReadOptions read{.selection = {.to_ns = 120}};
  print_first_row(otfmill::comm(trace));
  print_first_row(otfmill::comm(trace, {.by = otfmill::CommBy::size}));
  print_first_row(otfmill::waits(trace, read));
  print_first_row(otfmill::critical_path(trace, {}, read));
  print_first_row(otfmill::critical_path(trace, {.by = otfmill::CriticalPathBy::segment}));
}
