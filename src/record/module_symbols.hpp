#pragma once

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "record/symbols.hpp"

namespace otfmill::record {

/// The symbols and debug information of one ELF file, read with libdw. Addresses are the file's own. What is not known
/// is empty.
class ModuleSymbols {
 public:
  /// Throws `FileError` or `UnsupportedError`.
  explicit ModuleSymbols(const std::string& path);

  [[nodiscard]] std::span<const unsigned char> build_id() const;
  [[nodiscard]] std::string symbol_at(std::uint64_t address) const;
  SourceLine line_at(std::uint64_t address);
  SourceLine declaration_of(std::uint64_t function);

 private:
  /// Each is in a map by its start.
  struct Symbol {
    std::uint64_t end;
    const char* name;
  };
  struct UnitRange {
    std::uint64_t end;
    Dwarf_Die unit;
  };

  void read_symbols();
  void read_units();

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  Dwarf_Addr debug_bias_ = 0;
  std::map<std::uint64_t, Symbol> symbols_;
  std::map<std::uint64_t, UnitRange> units_;
  std::set<const void*> listed_units_;
  std::map<std::uint64_t, Dwarf_Die> functions_;
};

}  // namespace otfmill::record
