// The list of analyses. Each declares itself in its own folder.
#include <algorithm>

#include "analysis/comm/comm.hpp"
#include "analysis/critical_path/critical_path.hpp"
#include "analysis/efficiency/efficiency.hpp"
#include "analysis/energy/energy.hpp"
#include "analysis/gpu/gpu.hpp"
#include "analysis/io/io.hpp"
#include "analysis/profile/profile.hpp"
#include "analysis/summary/summary.hpp"
#include "analysis/waits/waits.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {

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
