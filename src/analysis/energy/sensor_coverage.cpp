#include "analysis/energy/sensor_coverage.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

using ScopeKind = SensorScope::Kind;

bool is_stream(const trace::Location* thread) { return thread->type == LocationType::accelerator_stream; }

/// A GPU's sensor measures streams, and a CPU's the other threads. Where the trace has none of those, the calls that
/// were running meanwhile are all there is to go by.
Threads threads_on_part(const Threads& threads, Part part) {
  if (part == Part::unknown || part == Part::node) return threads;
  Threads fitting;
  std::copy_if(threads.begin(), threads.end(), std::back_inserter(fitting),
               [&](const trace::Location* thread) { return is_stream(thread) == (part == Part::gpu); });
  return fitting.empty() ? threads : fitting;
}

std::optional<std::uint32_t> whole_number(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

SensorCoverage::SensorCoverage(const trace::Archive& archive, std::span<const Series> all,
                               std::span<const std::optional<SensorType>> types)
    : archive_(archive) {
  for (const trace::Location& location : archive.locations()) {
    if (location.type != LocationType::metric) add_thread(location);
  }
  archive.definitions().each_current<definition::Group>([&](const definition::Group& group) {
    if (group.group_type != GroupType::locations) return;
    const std::set<std::uint64_t> members(group.members.begin(), group.members.end());
    Threads& threads = threads_[{ScopeKind::group, group.group_id.value}] = {};
    for (const std::uint64_t member : members) {
      for (const trace::Location* thread : threads_in({ScopeKind::location, member})) threads.push_back(thread);
    }
  });
  find_paired_hosts(all, types);
}

void SensorCoverage::add_thread(const trace::Location& thread) {
  const auto add_to = [&](ScopeKind kind, std::uint64_t id) {
    Threads& threads = threads_[{kind, id}];
    if (threads.empty() || threads.back() != &thread) threads.push_back(&thread);
  };
  all_threads_.push_back(&thread);
  add_to(ScopeKind::location, thread.id.value);
  add_to(ScopeKind::location_group, thread.group.value);
  add_to(ScopeKind::location_group, thread.process_group.value);
  add_to(ScopeKind::host, thread.host);
  const trace::Definitions& definitions = archive_.definitions();
  const auto group = definitions.find<definition::LocationGroup>(thread.group);
  if (!group) return;
  constexpr int most_levels = 16;
  auto node = definitions.find<definition::SystemTreeNode>(group->system_tree_parent);
  for (int level = 0; node && level < most_levels; ++level) {
    add_to(ScopeKind::system_tree_node, node->system_tree_node.value);
    node = definitions.find<definition::SystemTreeNode>(node->parent);
  }
}

// The two dies of an MI250X are two devices to HIP and to rocm_smi, but only the even one's sensor counts, for both.
// The odd one's stays at 0, so people often record only the even ones. Cray PM numbers the packages, four at most.
void SensorCoverage::find_paired_hosts(std::span<const Series> all, std::span<const std::optional<SensorType>> types) {
  struct Evidence {
    std::set<std::uint32_t> rocm_numbers;
    bool odd_one_counts = false;
    bool cray = false;
  };
  std::map<std::uint32_t, Evidence> by_host;
  for (const Series& series : all) {
    const SensorType& type = *types[series.member];
    if (type.part != Part::gpu || !type.number) continue;
    Evidence& evidence = by_host[series.recorder->host];
    evidence.cray |= type.family == "Cray PM";
    if (type.family != "rocm_smi") continue;
    evidence.rocm_numbers.insert(*type.number);
    evidence.odd_one_counts |= *type.number % 2 == 1 && series.changes > 0;
  }
  for (const auto& [host, evidence] : by_host) {
    const Threads& threads = threads_in({ScopeKind::host, host});
    const bool beyond_cray = evidence.cray && std::any_of(threads.begin(), threads.end(), [&](const auto* thread) {
                               return is_stream(thread) && device_of(*thread) >= 4U;
                             });
    if (!evidence.odd_one_counts && (evidence.rocm_numbers.size() > 1 || beyond_cray)) paired_hosts_.insert(host);
  }
}

const Threads& SensorCoverage::threads_in(SensorScope scope) const {
  static const Threads none;
  const auto found = threads_.find(scope);
  return found == threads_.end() ? none : found->second;
}

/// Score-P puts a GPU's context below a node such as "ROCm Device" 1, and names its streams like "HIP[1:0]".
std::optional<std::uint32_t> SensorCoverage::device_of(const trace::Location& stream) const {
  const trace::Definitions& definitions = archive_.definitions();
  if (const auto group = definitions.find<definition::LocationGroup>(stream.group)) {
    const auto node = definitions.find<definition::SystemTreeNode>(group->system_tree_parent);
    if (node && base::lower_case(definitions.text(node->class_name)).ends_with("device")) {
      if (const auto number = whole_number(definitions.text(node->name))) return number;
    }
  }
  const std::string_view name = archive_.locations().thread_name(stream);
  const std::size_t bracket = name.find('[');
  const std::size_t colon = name.find(':', bracket);
  return colon == std::string_view::npos ? std::nullopt : whole_number(name.substr(bracket + 1, colon - bracket - 1));
}

SensorScope SensorCoverage::scope_of(const Series& series, const SensorType& type) const {
  const trace::Location& recorder = *series.recorder;
  const SensorScope own_host{ScopeKind::host, recorder.host};
  // Whoever reads a sensor of the hardware reads that of the whole host.
  if (!type.family.empty()) return own_host;
  SensorScope scope{ScopeKind::location, recorder.id.value};
  const auto instance = archive_.definitions().find<definition::MetricInstance>(series.metric);
  if (instance && instance->metric_scope <= MetricScope::group)
    scope = {static_cast<ScopeKind>(instance->metric_scope), instance->scope};
  if (!instance && type.part == Part::node) return own_host;
  if (threads_in(scope).empty()) scope = {ScopeKind::location_group, recorder.group.value};
  const Threads& threads = threads_in(scope);
  if (threads.empty()) return own_host;
  const SensorScope host{ScopeKind::host, threads[0]->host};
  return threads == threads_in(host) ? host : scope;
}

std::uint32_t SensorCoverage::host_of(SensorScope scope, const Series& series) const {
  const Threads& threads = threads_in(scope);
  return (threads.empty() ? series.recorder : threads[0])->host;
}

std::optional<std::uint32_t> SensorCoverage::device_of(std::uint32_t host, const SensorType& type) const {
  const bool counts_dies = type.number && type.family == "rocm_smi" && has_paired_gpus(host);
  return counts_dies ? *type.number / 2 : type.number;
}

Threads SensorCoverage::covered(SensorScope scope, std::uint32_t host, const SensorType& type) const {
  Threads threads = threads_on_part(threads_in(scope), type.part);
  const auto device = device_of(host, type);
  if (type.part != Part::gpu || !device) return threads;
  const std::uint32_t dies = has_paired_gpus(host) ? 2 : 1;
  std::erase_if(threads, [&](const trace::Location* thread) {
    const auto own = device_of(*thread);
    return own && *own / dies != *device;
  });
  return threads;
}

std::vector<std::uint8_t> SensorCoverage::mark(const std::vector<std::string>& patterns) const {
  std::vector<std::uint8_t> marks(archive_.locations().size());
  const auto add = [&](const Selection& selection, std::uint8_t mark) {
    const trace::Filter filter(archive_, selection);
    for (std::size_t index = 0; index < marks.size(); ++index) {
      if (filter.locations[index] != 0) marks[index] = std::max(marks[index], mark);
    }
  };
  for (const std::string& pattern : patterns) {
    try {
      add({.locations = {pattern}}, 2);
    } catch (const SelectionError& no_thread) {
      try {
        add({.processes = {pattern}}, 1);
      } catch (const SelectionError&) {
        throw SelectionError(std::string(no_thread.what()) + "; nor does a process");
      }
    }
  }
  return marks;
}

Threads SensorCoverage::covered(const std::vector<std::uint8_t>& marks, std::uint32_t host, Part part) const {
  const Threads& on_host = threads_in({ScopeKind::host, host});
  Threads named;
  Threads of_processes;
  for (const trace::Location* thread : on_host.empty() ? all_threads_ : on_host) {
    if (marks[thread->index] != 0) (marks[thread->index] == 2 ? named : of_processes).push_back(thread);
  }
  for (const trace::Location* thread : threads_on_part(of_processes, part)) named.push_back(thread);
  return named;
}

}  // namespace otfmill::analysis
