#include "cli/terminal.hpp"

#include <cerrno>
#include <cstdio>
#include <utility>

#include "base/text.hpp"
#include "format/file.hpp"

namespace otfmill::cli {
namespace {

struct TerminalState {
  std::string program_name = "otfmill";
  bool shows_status = false;
};

TerminalState& terminal() {
  static TerminalState state;
  return state;
}

void write_message(std::string_view text) {
  // There is nowhere left to report a failure of this.
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void clear_status() {
  if (std::exchange(terminal().shows_status, false)) write_message("\r\x1b[K");
}

void print_line(std::string_view label, std::string_view message) {
  clear_status();
  static_cast<void>(std::fflush(stdout));  // A failure shows again at the final flush.
  write_message(terminal().program_name + ": " + std::string(label) + base::printable(message) + "\n");
}

}  // namespace

void write_output(std::string_view text) {
  clear_status();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size())
    format::throw_file_error("standard output", "write", errno);
}

void flush_output() {
  clear_status();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) format::throw_file_error("standard output", "write", errno);
}

void set_program_name(std::string name) { terminal().program_name = std::move(name); }

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_line("warning: ", warning);
}

void print_warnings(const base::Notes& warnings) { print_warnings(base::texts_of(warnings)); }

void print_notes(std::span<const std::string> notes) {
  for (const std::string& note : notes) print_line("", note);
}

void print_error(std::string_view message) { print_line("", message); }

void show_status(std::string_view line) {
  write_message("\r" + std::string(line) + "\x1b[K");
  terminal().shows_status = true;
}

}  // namespace otfmill::cli
