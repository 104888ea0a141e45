#include "match/roles.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace otfmill::match {
namespace {

/// Such as `mpi_wait`, whether the tracer wrote `MPI_Wait`, `MPI_Wait()` or `mpi_wait_`.
std::string function_name(std::string_view region_name) {
  std::string name = base::lower_case(region_name.substr(0, region_name.find_first_of("( @")));
  while (name.ends_with('_')) name.pop_back();
  return name;
}

Role mpi_role(const std::string& name) {
  if (name == "mpi_init" || name == "mpi_init_thread") return Role::mpi_init;
  if (name == "mpi_finalize") return Role::mpi_finalize;
  const bool polls =
      name.starts_with("mpi_test") || name.starts_with("mpi_request_") || name == "mpi_iprobe" || name == "mpi_improbe";
  return polls ? Role::mpi_poll : Role::mpi;
}

Role device_role(const std::string& name) {
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
  };
  if (has({"synchronize", "clfinish", "clwaitforevents", "acc_wait", "free"})) return Role::device_wait;
  if (has({"memcpy", "memset", "clenqueueread", "clenqueuewrite", "acc_upload", "acc_download"}))
    return Role::device_copy;
  return has({"launch", "clenqueuendrange", "clenqueuetask"}) ? Role::device_launch : Role::none;
}

Role role_of(const trace::Region& region, std::string_view text) {
  using enum Paradigm;
  const std::string name = function_name(text);
  if (region.paradigm == mpi || name.starts_with("mpi_")) return mpi_role(name);
  if (std::ranges::count(std::array{cuda, hip, opencl, openacc, openmp_target}, region.paradigm) > 0)
    return device_role(name);
  const bool is_barrier = region.role == RegionRole::barrier || region.role == RegionRole::implicit_barrier;
  if ((is_barrier && region.paradigm != shmem) || name == "pthread_barrier_wait") return Role::thread_barrier;
  const bool of_threads = region.paradigm == openmp || region.paradigm == pthread || name.starts_with("pthread_");
  const bool holds_work =
      region.role == RegionRole::parallel || region.role == RegionRole::loop || region.role == RegionRole::task;
  return of_threads && !holds_work ? Role::thread_call : Role::none;
}

}  // namespace

Role mpi_role_of(std::string_view region_name) {
  const std::string name = function_name(region_name);
  return name.starts_with("mpi_") ? mpi_role(name) : Role::none;
}

trace::Window measured_run(trace::Window events, trace::Window window, std::optional<std::int64_t> last_init_end,
                           std::optional<std::int64_t> last_finalize_start) {
  if (!window.is_whole()) return events.within(window);
  const std::int64_t start = last_init_end.value_or(events.from);
  const std::int64_t end = last_finalize_start.value_or(events.to);
  return events.within({start, end > start ? end : events.to});
}

Roles::Roles(const trace::Regions& regions) {
  for (std::size_t index = 0; index < regions.defined().size(); ++index)
    roles_.push_back(role_of(regions[index], regions.name(index)));
}

}  // namespace otfmill::match
