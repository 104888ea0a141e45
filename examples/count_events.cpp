// Counts a trace's events by kind, one location after the other, and adds up the bytes that it sends.

#include <cstdio>
#include <map>
#include <otfmill/trace.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) throw otfmill::UsageError("usage: count_events TRACE");
  const otfmill::Trace trace(argv[1]);

  std::map<std::string_view, unsigned long long> counts;
  unsigned long long events = 0;
  unsigned long long bytes_sent = 0;
  for (const otfmill::Location& location : trace.locations()) {
    for (const otfmill::Event& event : trace.events(location.id)) {
      ++events;
      ++counts[event.kind_name()];
      if (const auto send = event.as<otfmill::event::MpiSend>()) bytes_sent += send->msg_length;
      if (const auto send = event.as<otfmill::event::MpiIsend>()) bytes_sent += send->msg_length;
    }
  }
  for (const auto& [kind, count] : counts) std::printf("%llu %s\n", count, std::string(kind).c_str());
  std::printf("%llu events; %llu bytes sent\n", events, bytes_sent);
} catch (const otfmill::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
