#pragma once

#include <span>
#include <vector>

#include "scan/scanner.hpp"

namespace otfmill::match {

/// In place of an index, where there is no such location or region.
constexpr std::uint32_t no_index = UINT32_MAX;

/// The part that a region's calls play in waiting.
enum class Role : std::uint8_t {
  none,
  mpi,
  mpi_poll,  ///< It only looks at requests or messages, and never waits for them.
  mpi_init,
  mpi_finalize,
  thread_barrier,
  thread_call,    ///< Any other of a threading library, such as one that takes a lock.
  device_launch,  ///< It starts a kernel.
  device_copy,    ///< It starts a copy, and may wait for it.
  device_wait,
};

constexpr bool is_mpi(Role role) { return role >= Role::mpi && role <= Role::mpi_finalize; }

/// By the name alone, however the tracer spells it; `none` if that is no MPI function's.
Role mpi_role_of(std::string_view region_name);

/// The part of a run by which it is judged and compared: from the last end of MPI_Init to the last start of
/// MPI_Finalize. The first and last event stand in for those that are missing, and a window overrides them.
trace::Window measured_run(trace::Window events, trace::Window window, std::optional<std::int64_t> last_init_end,
                           std::optional<std::int64_t> last_finalize_start);

/// Names count as well as paradigms, since some tracers give their regions none.
class Roles {
 public:
  explicit Roles(const trace::Regions& regions);
  explicit Roles(const scan::Scanner& scanner) : Roles(scanner.archive().regions()) {}

  Role operator[](std::uint32_t region) const { return region < roles_.size() ? roles_[region] : Role::none; }
  [[nodiscard]] std::span<const Role> defined() const { return roles_; }

 private:
  std::vector<Role> roles_;
};

}  // namespace otfmill::match
