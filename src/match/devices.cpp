#include "match/devices.hpp"

#include <map>

namespace otfmill::match {
namespace {

/// Score-P names a stream after its device and itself, as in "CUDA[0:7]". Old versions tell the device in no other way.
std::string device_name(const trace::Archive& archive, const trace::Location& stream) {
  std::string name = archive.locations().thread_label(stream);
  const std::size_t colon = name.find(':', name.find('['));
  if (colon != std::string::npos && name.ends_with(']')) return name.substr(0, colon) + "]";
  if (stream.group == stream.process_group) return name;
  const std::string context = archive.definitions().name(IdSpace::location_group, stream.group.value);
  return context.empty() ? "Context " + std::to_string(stream.group.value) : context;
}

}  // namespace

Devices::Devices(const trace::Archive& archive)
    : regions_(archive.regions()), by_location_(archive.locations().size(), none) {
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> numbers;
  for (const trace::Location* location : archive.locations().in_display_order()) {
    if (location->type != LocationType::accelerator_stream) continue;
    const std::string name = device_name(archive, *location);
    const auto [entry, is_new] = numbers.try_emplace({location->process, name}, devices_.size());
    if (is_new) devices_.push_back({name, location});
    by_location_[location->index] = entry->second;
  }
  for (std::size_t index = 0; index < regions_.defined().size(); ++index) {
    const trace::Region& region = regions_[index];
    const bool marks_idling = regions_.name(index) == "COMPUTE IDLE" || regions_.name(index) == "GPU IDLE";
    const bool waits = region.role == RegionRole::barrier || region.role == RegionRole::implicit_barrier;
    const bool copies =
        region.role == RegionRole::data_transfer || regions_.name(index).starts_with("!$omp targetupdate");
    const bool no_work = marks_idling || waits || copies || region.role == RegionRole::artificial ||
                         region.paradigm == Paradigm::measurement_system;
    // These roles are the constructs of OpenMP.
    const Kind work =
        region.role >= RegionRole::loop && region.role <= RegionRole::task_wait ? Kind::construct : Kind::kernel;
    kinds_.push_back(no_work ? Kind::no_work : work);
  }
}

}  // namespace otfmill::match
