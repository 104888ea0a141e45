// The list of analyses. Each declares itself in its own folder.
#include <algorithm>

#include "analysis/declaration.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {

Declaration declare_summary();
Declaration declare_profile();
Declaration declare_efficiency();
Declaration declare_comm();
Declaration declare_waits();
Declaration declare_critical_path();
Declaration declare_gpu();
Declaration declare_io();
Declaration declare_energy();

std::span<const Declaration> declarations() {
  static const std::vector all{declare_summary(), declare_profile(), declare_efficiency(),
                               declare_comm(),    declare_waits(),   declare_critical_path(),
                               declare_gpu(),     declare_io(),      declare_energy()};
  return all;
}

const Declaration& find_declaration(std::string_view name) {
  const auto found = std::ranges::find(declarations(), name, &Declaration::name);
  if (found == declarations().end()) throw UsageError("no analysis is named '" + std::string(name) + "'");
  return *found;
}

}  // namespace otfmill::analysis
