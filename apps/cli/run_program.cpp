#include "cli/run_program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <new>

#include "cli/interruption.hpp"
#include "cli/terminal.hpp"
#include "otfmill/error.hpp"

namespace otfmill::cli {
namespace {

/// A file that we open would otherwise take a closed stream's number, and get its text. Writing still fails, and
/// a program that we start finds the stream closed.
void reserve_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/", O_RDONLY | O_CLOEXEC);
  }
}

}  // namespace

int run_guarded(const std::function<int()>& work) {
  reserve_closed_streams();
  int status = 1;
  try {
    const int result = work();
    flush_output();
    status = result;
  } catch (const UsageError& error) {
    print_error(error.what());
    status = 2;
  } catch (const std::bad_alloc&) {
    print_error("out of memory; fewer threads or a smaller selection need less");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  if (interrupted()) die_of_interruption();
  return status;
}

int run_program(Program program, int argc, char** argv, const std::function<void(const Command&)>& before) {
  set_program_name(program.name);
  return run_guarded([&] {
    Command* const command = parse_arguments(program, {argv + 1, argv + argc});
    if (command == nullptr) return 0;
    if (before) before(*command);
    // A command that starts another program hands its signals on as it got them.
    if (command->trailing == nullptr) {
      static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A file size limit is then an error like a full disk.
      static_cast<void>(std::signal(SIGPIPE, SIG_DFL));  // A closed pipe ends it quietly.
    }
    return command->run();
  });
}

}  // namespace otfmill::cli
