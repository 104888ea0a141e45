// Writes FOLDER/traces.otf2: one thread whose `main` calls `step` three times.

#include <cstdio>
#include <otfmill/writer.hpp>

int main(int argc, char** argv) try {
  using otfmill::Ticks;
  namespace definition = otfmill::definition;
  namespace event = otfmill::event;
  if (argc != 2) throw otfmill::UsageError("usage: write_trace FOLDER");
  otfmill::Writer writer(argv[1], {.producer = "write_trace"});

  const otfmill::SystemTreeNodeId node{0};
  const otfmill::LocationGroupId process{0};
  const otfmill::LocationId thread{0};
  writer.define(definition::ClockProperties{
      .timer_resolution = 1'000'000, .trace_length = 400, .realtime_timestamp = UINT64_MAX});
  writer.define(definition::SystemTreeNode{node, writer.string("laptop"), writer.string("node")});
  writer.define(
      definition::LocationGroup{process, writer.string("Process"), otfmill::LocationGroupType::process, node});
  writer.define(definition::Location{.location = thread,
                                     .name = writer.string("Main thread"),
                                     .location_type = otfmill::LocationType::cpu_thread,
                                     .location_group = process});

  const auto define_function = [&](otfmill::RegionId id, const char* text) {
    const otfmill::StringId name = writer.string(text);
    writer.define(definition::Region{.region = id,
                                     .name = name,
                                     .canonical_name = name,
                                     .region_role = otfmill::RegionRole::function,
                                     .paradigm = otfmill::Paradigm::user});
    return id;
  };
  const otfmill::RegionId outer = define_function({0}, "main");
  const otfmill::RegionId inner = define_function({1}, "step");

  writer.write(thread, Ticks{0}, event::Enter{outer});
  for (std::uint64_t start = 100; start < 400; start += 100) {
    writer.write(thread, Ticks{start}, event::Enter{inner});
    writer.write(thread, Ticks{start + 50}, event::Leave{inner});
  }
  writer.write(thread, Ticks{400}, event::Leave{outer});
  writer.finish();
} catch (const otfmill::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
