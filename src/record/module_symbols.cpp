#include "record/module_symbols.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/shared_library.hpp"
#include "otfmill/error.hpp"

namespace otfmill::record {
namespace {

struct Libdw {
  base::SharedLibrary library{"libdw.so.1", "naming functions"};
  OTFMILL_FUNCTION_OF(library, dwfl_begin);
  OTFMILL_FUNCTION_OF(library, dwfl_end);
  OTFMILL_FUNCTION_OF(library, dwfl_errmsg);
  OTFMILL_FUNCTION_OF(library, dwfl_report_elf);
  OTFMILL_FUNCTION_OF(library, dwfl_report_end);
  OTFMILL_FUNCTION_OF(library, dwfl_build_id_find_debuginfo);
  OTFMILL_FUNCTION_OF(library, dwfl_module_build_id);
  OTFMILL_FUNCTION_OF(library, dwfl_module_getsymtab);
  OTFMILL_FUNCTION_OF(library, dwfl_module_getsym_info);
  OTFMILL_FUNCTION_OF(library, dwfl_module_nextcu);
  OTFMILL_FUNCTION_OF(library, dwarf_ranges);
  OTFMILL_FUNCTION_OF(library, dwarf_getsrc_die);
  OTFMILL_FUNCTION_OF(library, dwarf_linesrc);
  OTFMILL_FUNCTION_OF(library, dwarf_lineno);
  OTFMILL_FUNCTION_OF(library, dwarf_getfuncs);
  OTFMILL_FUNCTION_OF(library, dwarf_decl_file);
  OTFMILL_FUNCTION_OF(library, dwarf_decl_line);
  /// libdw's standard search would also ask debuginfod servers, from within a job.
  Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_build_id_find_debuginfo};
};

const Libdw& libdw() {
  // MPI_Finalize may run after the destructors of statics.
  static const auto* const loaded = new Libdw;
  return *loaded;
}

void for_each_range(Dwarf_Die* entry, const auto& use) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = libdw().dwarf_ranges(entry, next, &base, &begin, &end)) > 0;) {
    // The linker leaves code that it has discarded at 0.
    if (begin != 0 && begin < end) use(begin, end);
  }
}

auto* range_around(auto& ranges, std::uint64_t address) {
  const auto after = ranges.upper_bound(address);
  return after != ranges.begin() && address < std::prev(after)->second.end ? &std::prev(after)->second : nullptr;
}

SourceLine source_line(const char* file, int line) {
  return file != nullptr ? SourceLine{file, static_cast<std::uint32_t>(line)} : SourceLine{};
}

}  // namespace

ModuleSymbols::ModuleSymbols(const std::string& path)
    : session_(libdw().dwfl_begin(&libdw().callbacks), libdw().dwfl_end) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) throw FileError(path + ": there is no such file");
  module_ = libdw().dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  if (module_ == nullptr) throw FileError(path + ": " + libdw().dwfl_errmsg(-1));
  libdw().dwfl_report_end(session_.get(), nullptr, nullptr);
  read_symbols();
  read_units();
}

void ModuleSymbols::read_symbols() {
  for (int index = 1, count = libdw().dwfl_module_getsymtab(module_); index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* const name =
        libdw().dwfl_module_getsym_info(module_, index, &symbol, &address, nullptr, nullptr, nullptr);
    if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    const Symbol found{address + std::max<std::uint64_t>(symbol.st_size, 1), name};
    // Of several names, such as `__sleep` and `sleep`, the shortest is likely the one that programs use.
    Symbol& kept = symbols_.try_emplace(address, found).first->second;
    if (std::strcspn(name, "@") < std::strcspn(kept.name, "@")) kept = found;
  }
}

/// libdw's own search for an address needs `.debug_aranges`, which Clang does not write.
void ModuleSymbols::read_units() {
  for (Dwarf_Die* unit = nullptr; (unit = libdw().dwfl_module_nextcu(module_, unit, &debug_bias_)) != nullptr;)
    for_each_range(unit, [&](std::uint64_t begin, std::uint64_t end) {
      units_.try_emplace(begin, UnitRange{end, *unit});
    });
}

std::span<const unsigned char> ModuleSymbols::build_id() const {
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = libdw().dwfl_module_build_id(module_, &bytes, &address);
  return {bytes, static_cast<std::size_t>(std::max(size, 0))};
}

std::string ModuleSymbols::symbol_at(std::uint64_t address) const {
  const Symbol* const symbol = range_around(symbols_, address);
  return symbol != nullptr ? symbol->name : "";
}

SourceLine ModuleSymbols::line_at(std::uint64_t address) {
  UnitRange* const range = range_around(units_, address - debug_bias_);
  Dwarf_Line* const line = range != nullptr ? libdw().dwarf_getsrc_die(&range->unit, address - debug_bias_) : nullptr;
  int number = 0;
  if (line == nullptr || libdw().dwarf_lineno(line, &number) != 0) return {};
  return source_line(libdw().dwarf_linesrc(line, nullptr, nullptr), number);
}

SourceLine ModuleSymbols::declaration_of(std::uint64_t function) {
  UnitRange* const range = range_around(units_, function - debug_bias_);
  if (range != nullptr && listed_units_.insert(range->unit.addr).second) {
    const auto add = [](Dwarf_Die* entry, void* list) -> int {
      auto& functions = *static_cast<decltype(functions_)*>(list);
      for_each_range(entry, [&](std::uint64_t begin, std::uint64_t) { functions.try_emplace(begin, *entry); });
      return DWARF_CB_OK;
    };
    libdw().dwarf_getfuncs(&range->unit, add, &functions_, 0);
  }
  const auto found = functions_.find(function - debug_bias_);
  int line = 0;
  if (found == functions_.end() || libdw().dwarf_decl_line(&found->second, &line) != 0) return {};
  return source_line(libdw().dwarf_decl_file(&found->second), line);
}

}  // namespace otfmill::record
