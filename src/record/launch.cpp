#include "record/launch.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "format/file.hpp"
#include "otfmill/error.hpp"
#include "record/file_system.hpp"
#include "record/liveness.hpp"
#include "record/mpi_library.hpp"
#include "record/options.hpp"
#include "record/output_folder.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): the process has one thread.
namespace otfmill::record {
namespace {

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (::access(name.c_str(), X_OK) != 0) format::throw_file_error(name, "run", errno);
    return name;
  }
  const std::string folders = environment_value("PATH") + ":";
  for (std::size_t start = 0, end = 0; (end = folders.find(':', start)) != std::string::npos; start = end + 1) {
    std::string path = (end == start ? "." : folders.substr(start, end - start)) + "/" + name;
    if (::access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path)) return path;
  }
  throw FileError(name + ": there is no such program on the PATH");
}

/// What `ldd` says, which follows the libraries' own needs as the loader will.
std::string linked_libraries(const std::string& program) {
  // The path travels in the environment, where the shell cannot misread it.
  ::setenv("OTFMILL_PROGRAM", program.c_str(), 1);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
  std::FILE* const listing = ::popen(R"(ldd -- "$OTFMILL_PROGRAM" 2>/dev/null)", "re");
  ::unsetenv("OTFMILL_PROGRAM");
  if (listing == nullptr) format::throw_file_error("ldd", "run", errno);
  std::string text;
  for (int character = 0; (character = std::fgetc(listing)) != EOF;) text.push_back(static_cast<char>(character));
  ::pclose(listing);
  return text;
}

/// Empty if it was not built. The build tree has it in ../lib.
std::string recorder_for(const MpiLibrary& library) {
  const std::filesystem::path own_folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* folder : {OTFMILL_INSTALLED_RECORDERS, "../lib"}) {
    const auto path = own_folder / folder / ("libotfmill-record-" + std::string(library.name) + ".so");
    if (exists(path)) return path.lexically_normal();
  }
  return "";
}

const MpiLibrary* first_library(auto matches) {
  for (const MpiLibrary& library : mpi_libraries) {
    if (matches(library)) return &library;
  }
  return nullptr;
}

/// For a script or an interpreter: the MPI whose launcher started us, or else one that has a recorder.
const MpiLibrary& guess_library() {
  const auto launched_us = [](const MpiLibrary& library) { return std::getenv(library.launcher_variable) != nullptr; };
  const MpiLibrary* guess = first_library(launched_us);
  if (guess == nullptr) guess = first_library([](const MpiLibrary& library) { return !recorder_for(library).empty(); });
  return guess != nullptr ? *guess : mpi_libraries.front();
}

void prepend_to(const char* variable, const std::string& entry) {
  const std::string others = environment_value(variable);
  ::setenv(variable, (others.empty() ? entry : entry + ":" + others).c_str(), 1);
}

}  // namespace

Launch prepare_launch(const std::string& program) {
  const Options options = options_from_environment();
  const int named = chosen(setting::mpi_library, "openmpi, mpich");
  if (options.output.empty()) throw UsageError("say where the trace goes, with -o DIR or OTFMILL_OUTPUT");

  Launch prepared{.program = find_program(program)};
  const std::string libraries = linked_libraries(prepared.program);
  if (libraries.find(standard_abi_library) != std::string::npos)
    throw UsageError(program + no_recorder_for_standard_abi);
  const MpiLibrary* const linked = first_library([&](const MpiLibrary& one) { return one.is_named_in(libraries); });
  const MpiLibrary& library = named >= 0 ? mpi_libraries.at(named) : linked != nullptr ? *linked : guess_library();
  prepared.mpi = library.name;
  if (linked != nullptr && linked != &library)
    throw UsageError(program + " links " + std::string(linked->name) + ", so the recorder for " + prepared.mpi +
                     " cannot record it");
  prepared.guessed = named < 0 && linked == nullptr;
  prepared.recorder = recorder_for(library);
  if (prepared.recorder.empty())
    throw FileError("this otfmill has no recorder for " + prepared.mpi + "; build it again with that MPI installed");
  if (prepared.recorder.find_first_of(" :") != std::string::npos)
    throw FileError(prepared.recorder + ": a library whose path has a space or a colon cannot be preloaded");

  make_folders(options.output);
  if (::access(options.output.c_str(), W_OK) != 0) format::throw_file_error(options.output, "write", errno);
  refuse_if_rank_runs({options.output}, 0);
  if (!options.force) refuse_if_occupied({options.output});
  return prepared;
}

void launch(const Launch& prepared, const std::vector<std::string>& command) {
  // The recorder comes first, and hands each call on to other PMPI tools. AddressSanitizer insists on that place, but
  // needs it only before libraries that replace malloc.
  prepend_to("LD_PRELOAD", prepared.recorder);
  prepend_to("ASAN_OPTIONS", "verify_asan_link_order=0");
  ::setenv(setting::output.variable, absolute_path(environment_value(setting::output.variable)).c_str(), 1);
  ::setenv(launched_process_variable, std::to_string(::getpid()).c_str(), 1);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  ::execvp(prepared.program.c_str(), arguments.data());
  format::throw_file_error(prepared.program, "run", errno);
}

}  // namespace otfmill::record
// NOLINTEND(concurrency-mt-unsafe)
