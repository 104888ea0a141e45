#include "record/symbols.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "otfmill/error.hpp"
#include "record/module_symbols.hpp"

namespace otfmill::record {
namespace {

std::string hexadecimal(std::uint64_t number) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr};
}

std::string function_name(std::string symbol) {
  // A version, and the suffixes of the copies and pieces that an optimiser makes of one function.
  for (const char* suffix : {"@", ".cold", ".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm.", ".localalias"})
    symbol = symbol.substr(0, symbol.find(suffix, 1));
  constexpr std::string_view fortran_module = "_MOD_";
  if (const std::size_t at = symbol.find(fortran_module, 2); symbol.starts_with("__") && at != std::string::npos)
    return symbol.substr(2, at - 2) + "::" + symbol.substr(at + fortran_module.size());
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? demangled.get() : symbol;
}

}  // namespace

std::string build_id_text(std::span<const unsigned char> bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += hexadecimal(byte >> 4) + hexadecimal(byte & 0xf);
  return text;
}

Symbols::Symbols() = default;
Symbols::~Symbols() = default;

std::unique_ptr<ModuleSymbols> Symbols::open(const Journal::Module& module) {
  // The kernel's own library has no file.
  if (!module.path.starts_with('/')) return nullptr;
  try {
    auto symbols = std::make_unique<ModuleSymbols>(module.path);
    if (build_id_text(symbols->build_id()) != module.build_id)
      throw FileError(module.path + ": it is not the file that ran");
    return symbols;
  } catch (const Error& failure) {
    const std::string warning = std::string(failure.what()) + "; offsets stand for the names of functions";
    if (std::find(warnings_.begin(), warnings_.end(), warning) == warnings_.end()) warnings_.push_back(warning);
    return nullptr;
  }
}

CodePlace Symbols::place_of(const Journal::Context& context, const Journal& journal) {
  if (context.region >= 0) return {journal.regions[context.region].name};
  if (context.module < 0) return {"(unknown code)", "(unknown code)"};
  const Journal::Module& module = journal.modules[context.module];
  const auto [entry, added] = modules_.try_emplace(module);
  if (added) entry->second = open(module);

  CodePlace place;
  if (ModuleSymbols* const symbols = entry->second.get()) {
    place.symbol = symbols->symbol_at(context.function);
    place.function = function_name(place.symbol);
    place.declaration = symbols->declaration_of(context.function);
    place.position = symbols->line_at(context.address);
  }
  if (place.symbol.empty())
    place.function = place.symbol =
        std::filesystem::path(module.path).filename().string() + "+0x" + hexadecimal(context.function);
  return place;
}

}  // namespace otfmill::record
