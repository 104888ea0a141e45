#include "record/global_definitions.hpp"

#include <algorithm>
#include <functional>

#include "format/chunk_writer.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {
namespace {

using detail::pack;

constexpr SystemTreeNodeId machine_node{0};

std::uint32_t next_id(const auto& defined) { return static_cast<std::uint32_t>(defined.size()); }

void add_mapping(std::vector<definition::MappingTable>& tables, MappingType type, const auto& locals, auto to_global) {
  definition::MappingTable table{.mapping_type = type};
  for (const auto& local : locals) table.id_map.push_back({table.id_map.size(), to_global(local).value});
  const auto moves = [](const IdMapping& mapping) { return mapping.local != mapping.global; };
  if (std::any_of(table.id_map.begin(), table.id_map.end(), moves)) tables.push_back(std::move(table));
}

}  // namespace

GlobalDefinitions::GlobalDefinitions(std::int64_t ranks) {
  const StringId empty = string("");
  fixed_.push_back(pack(definition::Paradigm{Paradigm::mpi, string("MPI"), ParadigmClass::process}));
  for (std::uint32_t id = 0; const FixedAttribute& attribute : fixed_attributes)
    fixed_.push_back(pack(definition::Attribute{{id++}, string(attribute.name), attribute.type, empty}));
  for (std::uint32_t id = 0; const FixedParameter& parameter : fixed_parameters)
    fixed_.push_back(pack(definition::Parameter{{id++}, string(parameter.name), parameter.type}));
  fixed_.push_back(pack(definition::SystemTreeNode{machine_node, string("machine"), string("machine"), {}}));
  fixed_.push_back(pack(definition::SystemTreeNodeDomain{machine_node, SystemTreeDomain::machine}));

  const RankRuns world = {0, ranks, 1};
  add_group(GroupType::comm_locations, from_runs(world));
  // No other communicator has this tag.
  constexpr std::int64_t predefined = -2;
  comms_.next({.first_group = group(world), .tag = predefined}, "MPI_COMM_WORLD");
  comms_.next({.first_group = add_group(GroupType::comm_self, {}), .tag = predefined}, "MPI_COMM_SELF");
}

std::vector<definition::MappingTable> GlobalDefinitions::add_process(std::int64_t rank, const Journal& journal) {
  processes_.push_back(pack(definition::LocationGroup{.location_group = {static_cast<std::uint32_t>(rank)},
                                                      .name = string("MPI Rank " + std::to_string(rank)),
                                                      .location_group_type = LocationGroupType::process,
                                                      .system_tree_parent = host(journal.host)}));
  std::vector<definition::MappingTable> tables;
  add_mapping(tables, MappingType::string, journal.strings, [&](const auto& local) { return string(local); });
  add_mapping(tables, MappingType::region, journal.regions, [&](const auto& local) { return region(local); });
  add_mapping(tables, MappingType::metric, journal.counters, [&](const auto& local) { return counter(local); });
  add_mpi_objects(journal, tables);
  add_mapping(tables, MappingType::calling_context, add_contexts(journal), std::identity());
  add_mapping(tables, MappingType::interrupt_generator, journal.sampling_periods,
              [&](std::int64_t ns) { return timer(ns); });
  return tables;
}

void GlobalDefinitions::add_thread(std::int64_t rank, std::uint32_t thread, std::uint64_t events) {
  const StringId name = string(thread == 0 ? "Master thread" : "Thread " + std::to_string(thread));
  const LocationGroupId process{static_cast<std::uint32_t>(rank)};
  const definition::Location location{location_of(rank, thread), name, LocationType::cpu_thread, events, process};
  threads_.push_back(pack(location));
}

StringId GlobalDefinitions::string(std::string_view text) {
  const auto [entry, added] = string_ids_.try_emplace(std::string(text), StringId{next_id(strings_)});
  if (added) strings_.push_back(pack(definition::String{entry->second, entry->first}));
  return entry->second;
}

SystemTreeNodeId GlobalDefinitions::host(const std::string& name) {
  const auto [entry, added] = host_ids_.try_emplace(name, SystemTreeNodeId{next_id(host_ids_) + 1});
  if (added) {
    hosts_.push_back(pack(definition::SystemTreeNode{entry->second, string(name), string("node"), machine_node}));
    hosts_.push_back(pack(definition::SystemTreeNodeDomain{entry->second, SystemTreeDomain::shared_memory}));
  }
  return entry->second;
}

RegionId GlobalDefinitions::region(const Journal::Region& local) {
  const auto [entry, added] = region_ids_.try_emplace(local, RegionId{next_id(regions_)});
  if (added) {
    regions_.push_back(pack(definition::Region{.region = entry->second,
                                               .name = string(local.name),
                                               .description = string(""),
                                               .source_file = string(local.paradigm == Paradigm::mpi ? "MPI" : ""),
                                               .canonical_name = string(local.name),
                                               .region_role = local.role,
                                               .paradigm = local.paradigm}));
  }
  return entry->second;
}

MetricId GlobalDefinitions::counter(const Journal::Counter& local) {
  const auto [entry, added] = counter_ids_.try_emplace(local, MetricId{next_id(counter_ids_)});
  if (added) {
    const MetricMemberId member{entry->second.value};
    counters_.push_back(pack(definition::MetricMember{.member = member,
                                                      .name = string(local.name),
                                                      .description = string(""),
                                                      .metric_type = MetricType::user,
                                                      .metric_mode = MetricMode::absolute_point,
                                                      .value_type = ValueType::float64,
                                                      .base = Base::decimal,
                                                      .unit = string(local.unit)}));
    counters_.push_back(
        pack(definition::MetricClass{entry->second, {member}, MetricOccurrence::asynchronous, RecorderKind::cpu}));
  }
  return entry->second;
}

GroupId GlobalDefinitions::group(const RankRuns& runs) {
  const auto [entry, added] = group_ids_.try_emplace(runs);
  if (added) entry->second = add_group(GroupType::comm_group, from_runs(runs));
  return entry->second;
}

GroupId GlobalDefinitions::add_group(GroupType type, std::vector<std::uint64_t> members) {
  const GroupId id{next_id(groups_)};
  groups_.push_back(pack(definition::Group{id, string(""), std::move(members), type, Paradigm::mpi}));
  return id;
}

std::vector<CommId> GlobalDefinitions::add_comms(const Journal& journal) {
  std::vector<CommId> ids;
  comms_.begin_process();
  for (const Journal::Comm& local : journal.comms) {
    CommId id{next_id(ids)};
    if (id > self_comm) {
      // The two sides of an inter-communicator list its groups in opposite orders.
      const GroupId near = group(journal.groups[local.group]);
      const GroupId far = local.remote_group < 0 ? GroupId{} : group(journal.groups[local.remote_group]);
      const CommId parent = local.parent < 0 ? CommId{} : ids[local.parent];
      id = comms_.next({parent, std::min(near, far), std::max(near, far), local.tag, local.flags, local.label});
    }
    comms_.name_if_unnamed(id, local.name);
    ids.push_back(id);
  }
  return ids;
}

IoFileId GlobalDefinitions::file(const std::string& path) {
  if (files_.empty()) {
    const StringId name = string("MPI-IO");
    files_.push_back(pack(definition::IoParadigm{mpi_io, name, name, IoParadigmClass::parallel}));
  }
  const auto [entry, added] = file_ids_.try_emplace(path, IoFileId{next_id(file_ids_)});
  if (added) files_.push_back(pack(definition::IoRegularFile{entry->second, string(path), machine_node}));
  return entry->second;
}

void GlobalDefinitions::add_mpi_objects(const Journal& journal, std::vector<definition::MappingTable>& tables) {
  const std::vector<CommId> comms = add_comms(journal);
  add_mapping(tables, MappingType::comm, comms, std::identity());
  add_mapping(tables, MappingType::group, journal.peers, [&](const RankRuns& runs) { return group(runs); });
  windows_.begin_process();
  add_mapping(tables, MappingType::rma_win, journal.windows,
              [&](const Journal::Window& local) { return windows_.next(comms[local.comm], local.name); });
  add_mapping(tables, MappingType::io_file, journal.files, [&](const std::string& path) { return file(path); });
  file_handles_.begin_process();
  add_mapping(tables, MappingType::io_handle, journal.file_handles, [&](const Journal::FileHandle& local) {
    const std::string& path = journal.files[local.file];
    return file_handles_.next({comms[local.comm], file(path)}, path);
  });
}

std::vector<detail::Record> GlobalDefinitions::mpi_object_definitions() {
  std::vector<detail::Record> records;
  for (std::uint32_t id = 0; const auto& [origin, given_name] : comms_.all()) {
    const std::string parent = origin.parent.defined() ? comms_.all()[origin.parent.value].name : "";
    const std::string label = parent.empty() || origin.label.empty() ? origin.label : parent + ", " + origin.label;
    const StringId name = string(given_name.empty() ? label : given_name);
    records.push_back(
        origin.second_group.defined()
            ? pack(definition::InterComm{{id++}, name, origin.first_group, origin.second_group, {}, origin.flags})
            : pack(definition::Comm{{id++}, name, origin.first_group, origin.parent, origin.flags}));
  }
  for (std::uint32_t id = 0; const auto& [comm, name] : windows_.all())
    records.push_back(pack(definition::RmaWin{{id++}, string(name), comm, RmaWinFlags::create_destroy_events}));
  for (std::uint32_t id = 0; const auto& [origin, name] : file_handles_.all())
    records.push_back(pack(definition::IoHandle{{id++}, string(name), origin.second, mpi_io, {}, origin.first}));
  return records;
}

GlobalDefinitions::CodeIds GlobalDefinitions::code_ids(const CodePlace& place) {
  const auto [function, is_new] =
      function_ids_.try_emplace({place.function, place.declaration}, RegionId{next_id(regions_)});
  if (is_new) {
    regions_.push_back(pack(definition::Region{.region = function->second,
                                               .name = string(place.function),
                                               .description = string(""),
                                               .source_file = string(place.declaration.file),
                                               .begin_line_number = place.declaration.line,
                                               .canonical_name = string(place.symbol),
                                               .region_role = RegionRole::function,
                                               .paradigm = Paradigm::sampling}));
  }
  if (place.position.file.empty()) return {function->second};
  const auto [line, added] = line_ids_.try_emplace(place.position, SourceCodeLocationId{next_id(line_ids_)});
  if (added)
    lines_and_timers_.push_back(
        pack(definition::SourceCodeLocation{line->second, string(place.position.file), place.position.line}));
  return {function->second, line->second};
}

std::vector<CallingContextId> GlobalDefinitions::add_contexts(const Journal& journal) {
  std::vector<std::unordered_map<std::int64_t, CodeIds>*> known_code;
  known_code.reserve(journal.modules.size());
  for (const Journal::Module& module : journal.modules) known_code.push_back(&code_ids_[module]);
  const auto code_of = [&](const Journal::Context& local) -> CodeIds {
    if (local.region >= 0) return {region(journal.regions[local.region])};
    if (local.module < 0) return code_ids(symbols_.place_of(local, journal));
    CodeIds& known = (*known_code[local.module])[local.address];
    if (!known.region.defined()) known = code_ids(symbols_.place_of(local, journal));
    return known;
  };

  std::vector<CallingContextId> ids;
  for (const Journal::Context& local : journal.contexts) {
    const CodeIds code = code_of(local);
    const CallingContextId parent = local.parent < 0 ? CallingContextId{} : ids[local.parent];
    const auto [entry, added] = context_ids_.try_emplace({parent.value, code.region.value, code.line.value},
                                                         CallingContextId{next_id(contexts_)});
    if (added) contexts_.push_back(entry->first);
    ids.push_back(entry->second);
  }
  return ids;
}

InterruptGeneratorId GlobalDefinitions::timer(std::int64_t period_ns) {
  const auto [entry, added] = timer_ids_.try_emplace(period_ns, InterruptGeneratorId{next_id(timer_ids_)});
  if (added) {
    lines_and_timers_.push_back(pack(definition::InterruptGenerator{entry->second, string("CPU time of the thread"),
                                                                    InterruptGeneratorMode::time, Base::decimal, -9,
                                                                    static_cast<std::uint64_t>(period_ns)}));
  }
  return entry->second;
}

std::uint64_t GlobalDefinitions::write(const std::string& path, std::uint64_t chunk_bytes,
                                       const definition::ClockProperties& clock) {
  std::vector<detail::Record> mpi_objects = mpi_object_definitions();

  format::ChunkWriter writer(path, chunk_bytes);
  writer.write(pack(clock));
  for (const auto* kind : {&strings_, &fixed_, &hosts_, &processes_, &threads_, &regions_, &groups_, &files_,
                           &mpi_objects, &counters_, &lines_and_timers_}) {
    for (const detail::Record& record : *kind) writer.write(record);
  }
  for (std::uint32_t id = 0; const auto& [parent, region, line] : contexts_)
    writer.write(pack(definition::CallingContext{{id++}, {region}, {line}, {parent}}));
  writer.finish();
  return writer.records();
}

}  // namespace otfmill::record
