// Lists a trace's locations and regions.

#include <cstdio>
#include <otfmill/trace.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) throw otfmill::UsageError("usage: read_definitions TRACE");
  const otfmill::Trace trace(argv[1]);

  for (const otfmill::Location& location : trace.locations()) {
    std::printf("location %llu: %s, %s\n", static_cast<unsigned long long>(location.id.value), location.process.c_str(),
                location.thread.c_str());
  }
  for (const auto& region : trace.definitions<otfmill::definition::Region>()) {
    std::printf("region %u: %s\n", region.region.value, trace.name(region.name).c_str());
  }
} catch (const otfmill::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
