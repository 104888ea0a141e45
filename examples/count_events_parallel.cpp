// Counts a trace's events on all CPUs, even if one location holds them all.

#include <atomic>
#include <cstdio>
#include <otfmill/trace.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) throw otfmill::UsageError("usage: count_events_parallel TRACE");
  const otfmill::Trace trace(argv[1]);

  std::atomic<unsigned long long> total = 0;
  trace.scan([&](unsigned /*thread*/, otfmill::Stream<otfmill::Event>& events) {
    unsigned long long count = 0;
    while (events.next()) ++count;
    total += count;
  });
  std::printf("%llu events\n", total.load());
} catch (const otfmill::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
