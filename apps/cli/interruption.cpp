#include "cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "otfmill/error.hpp"

namespace otfmill::cli {
namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

void catch_interruptions() {
  struct sigaction note {};
  note.sa_handler = [](int number) { caught_signal = number; };
  note.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    ::sigaction(number, nullptr, &before);
    // Under nohup, or in a script's background, the signal is meant to be ignored.
    if (before.sa_handler != SIG_IGN) ::sigaction(number, &note, nullptr);
  }
}

bool interrupted() { return caught_signal != 0; }

void check_interruption() {
  if (interrupted()) throw Error("interrupted");
}

void die_of_interruption() {
  static_cast<void>(std::signal(caught_signal, SIG_DFL));
  static_cast<void>(std::raise(caught_signal));
  std::_Exit(128 + caught_signal);
}

}  // namespace otfmill::cli
