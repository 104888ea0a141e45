#pragma once

// Results go to standard output, and all else to standard error.

#include <span>
#include <string>
#include <string_view>

#include "base/note.hpp"

namespace otfmill::cli {

/// Buffered. Throws `FileError`. Text from a trace must have been through `trace::printable`.
void write_output(std::string_view text);
void flush_output();

/// What messages start with: "otfmill" unless this is called.
void set_program_name(std::string name);

/// One line each, made printable.
void print_warnings(std::span<const std::string> warnings);
void print_warnings(const base::Notes& warnings);
void print_notes(std::span<const std::string> notes);
void print_error(std::string_view message);

/// Shows a line on standard error that the next output of any kind replaces.
void show_status(std::string_view line);

}  // namespace otfmill::cli
