#include "match/launches.hpp"

#include <algorithm>
#include <array>

namespace otfmill::match {
namespace {

bool launches_a_kernel(std::string_view name) {
  constexpr std::array prefixes{"cuLaunchKernel",
                                "cuLaunchCooperativeKernel",
                                "cuLaunchGrid",
                                "cudaLaunchKernel",
                                "cudaLaunchCooperativeKernel",
                                "hipLaunchKernel",
                                "hipLaunchCooperativeKernel",
                                "hipModuleLaunchKernel",
                                "hipExtLaunchKernel",
                                "hipExtModuleLaunchKernel",
                                "hipHccModuleLaunchKernel",
                                "clEnqueueNDRangeKernel",
                                "clEnqueueTask"};
  return name == "cuLaunch" || name == "cudaLaunch" ||
         std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

LaunchFinder::LaunchFinder(const trace::Archive& archive, const Devices& devices)
    : locations_(archive.locations()), devices_(devices) {
  const trace::Definitions& definitions = archive.definitions();
  for (std::size_t region = 0; region < archive.regions().defined().size(); ++region)
    launches_.push_back(launches_a_kernel(archive.regions().name(region)) ? 1 : 0);
  knows_launches_ = std::ranges::count(launches_, 1) > 0;
  for (const auto& parameter : definitions.all<definition::Parameter>()) {
    if (definitions.text(parameter.name) == "callsite id") call_site_parameters_.push_back(parameter.parameter.value);
  }
  for (const auto& attribute : definitions.all<definition::Attribute>()) {
    if (definitions.text(attribute.name) == "CUDA_STREAM_REF") stream_attributes_.push_back(attribute.attribute);
  }
}

std::uint32_t LaunchFinder::stream_named_by(const AttributeValue& attribute) const {
  if (std::ranges::count(stream_attributes_, attribute.attribute) == 0) return LaunchMark::none;
  const trace::Location* stream = locations_.find({attribute.value.bits});
  return stream != nullptr ? stream->index : LaunchMark::none;
}

bool LaunchFinder::is_marked(std::uint32_t region, bool on_stream) const {
  return on_stream ? devices_.is_kernel(region, false) : region < launches_.size() && launches_[region] != 0;
}

void LaunchFinder::find(const scan::Piece& piece, std::optional<LaunchMark>& held,
                        std::vector<LaunchMark>& marks) const {
  const std::uint32_t location = piece.location->index;
  const bool is_stream = devices_.of(*piece.location) != Devices::none;
  const scan::KindColumns& parameters = piece.others.of(EventKind::parameter_unsigned_int);
  std::size_t parameter = 0;
  auto attribute = piece.attributes.begin();
  const auto read_up_to = [&](std::size_t event) {
    for (; parameter < parameters.size() && parameters.events[parameter] < event; ++parameter) {
      if (held && !held->call_site && std::ranges::count(call_site_parameters_, parameters.field(0)[parameter]) > 0)
        held->call_site = parameters.field(1)[parameter];
    }
    for (; attribute != piece.attributes.end() && attribute->event < event; ++attribute) {
      if (held && held->stream == LaunchMark::none) held->stream = stream_named_by(attribute->entry);
    }
  };
  const auto release = [&] {
    if (held) marks.push_back(*held);
    held.reset();
  };
  for (std::size_t event = 0; event < piece.size(); ++event) {
    if (piece.steps[event] == 0) continue;
    const std::uint32_t region = piece.regions[event];
    if (!is_marked(region, is_stream)) continue;
    read_up_to(event);
    // The runtime's launch may hold the driver's, and the two are one.
    if (is_stream || piece.steps[event] < 0) release();
    if (piece.steps[event] < 0 || held) continue;
    held = is_stream ? LaunchMark{piece.times[event], location, location, region}
                     : LaunchMark{piece.times[event], location};
  }
  read_up_to(piece.size());
  if (piece.last) release();
}

void LaunchLinker::Queue::add(const LaunchMark& mark, bool counted) {
  // Far more than a driver queues up: their kernels were not recorded.
  constexpr std::size_t most_waiting = 1 << 16;
  const bool is_launch = mark.kernel == LaunchMark::none;
  sound &= is_launch ? launches.size() < most_waiting : !launches.empty();
  if (!sound) return launches.clear();
  if (is_launch) return launches.push_back(mark.time);
  const std::int64_t delay = mark.time - launches.front();
  launches.pop_front();
  if (counted) delays[mark.kernel].add({1, delay, delay});
}

void LaunchLinker::add(const LaunchMark& mark, bool counted) {
  if (mark.call_site) return by_call_site_[*mark.call_site].add(mark, counted);
  const bool names_stream = mark.stream != LaunchMark::none;
  if (names_stream) by_stream_[mark.stream].add(mark, counted);
  if (names_stream && mark.kernel == LaunchMark::none)
    launches_name_streams_ = true;
  else
    of_process_.add(mark, counted);
}

LaunchLinker::Delays LaunchLinker::delays() const {
  Delays all;
  const auto take = [&](const Queue& queue) {
    if (!queue.sound || !queue.launches.empty()) return;
    for (const auto& [region, delays] : queue.delays) all[region].add(delays);
  };
  for (const auto& [call_site, queue] : by_call_site_) take(queue);
  for (const auto& [stream, queue] : by_stream_) take(queue);
  if (!launches_name_streams_ && by_stream_.size() == 1) take(of_process_);
  return all;
}

}  // namespace otfmill::match
