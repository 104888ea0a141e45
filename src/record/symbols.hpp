#pragma once

// Names for the addresses in call stacks, from the files of the program and its libraries.

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "record/journal.hpp"

namespace otfmill::record {

/// Without debug information the file is empty.
struct SourceLine {
  std::string file;
  std::uint32_t line = 0;
  auto operator<=>(const SourceLine&) const = default;
};

struct CodePlace {
  std::string function;  ///< Demangled, or else the library and the function's offset.
  std::string symbol;
  SourceLine declaration;
  SourceLine position;
};

std::string build_id_text(std::span<const unsigned char> bytes);

class ModuleSymbols;

/// It loads libdw when it is first asked for a frame. What cannot be read is a warning, and gives offsets.
class Symbols {
 public:
  Symbols();
  ~Symbols();

  /// A measured region has only a `function`.
  CodePlace place_of(const Journal::Context& context, const Journal& journal);

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::unique_ptr<ModuleSymbols> open(const Journal::Module& module);

  std::map<Journal::Module, std::unique_ptr<ModuleSymbols>> modules_;
  std::vector<std::string> warnings_;
};

}  // namespace otfmill::record
