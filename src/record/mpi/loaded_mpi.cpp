#include "record/mpi/loaded_mpi.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "record/launcher.hpp"
#include "record/live/system.hpp"
#include "record/mpi/mpi_header.hpp"
#include "record/mpi_library.hpp"

namespace otfmill::record {
namespace {

constexpr const MpiLibrary& this_mpi = mpi_libraries[mpi_libraries[0].name == OTFMILL_MPI_LIBRARY ? 0 : 1];

Dl_info library_of(const void* address) {
  Dl_info library{};
  ::dladdr(address, &library);
  return library;
}

bool is_own(const void* address) { return library_of(address).dli_fbase == library_of(&this_mpi).dli_fbase; }

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* loaded, std::size_t, void* list) {
    if (*loaded->dlpi_name != '\0') static_cast<std::vector<std::string>*>(list)->emplace_back(loaded->dlpi_name);
    return 0;
  };
  ::dl_iterate_phdr(add, &paths);
  return paths;
}

/// A library that has the symbol stays loaded, since its address is kept.
void* find_in(const char* path, int flags, const char* symbol) {
  void* const library = ::dlopen(path, RTLD_LAZY | flags);
  if (library == nullptr) return nullptr;
  void* const entry = ::dlsym(library, symbol);
  if (entry != nullptr && !is_own(entry)) return entry;
  ::dlclose(library);
  return nullptr;
}

void* find_anywhere(const char* symbol) {
  if (void* const entry = ::dlsym(RTLD_NEXT, symbol)) return entry;
  // A plug-in, such as mpi4py, may keep its libraries out of the global scope.
  for (const std::string& path : loaded_libraries()) {
    if (void* const entry = find_in(path.c_str(), RTLD_NOLOAD, symbol)) return entry;
  }
  // A linker drops MPI's libraries if it finds all their functions in the recorder.
  for (const char* name : this_mpi.default_libraries) {
    if (void* const entry = name != nullptr ? find_in(name, RTLD_GLOBAL, symbol) : nullptr) return entry;
  }
  return nullptr;
}

[[noreturn]] void end_program(const std::string& reason, int status) {
  let_first_rank_fail_first();
  warn(reason);
  ::_exit(status);
}

void* find_or_end(const char* symbol) {
  constexpr int as_the_loader_would = 127;
  void* const entry = find_anywhere(symbol);
  if (entry == nullptr)
    end_program(std::string("the program calls ") + symbol + ", which its MPI library lacks", as_the_loader_would);
  return entry;
}

bool refuse_other_mpi() {
  const std::string path = library_of(find_or_end("PMPI_Init")).dli_fname;
  if (path.find(standard_abi_library) != std::string::npos)
    end_program(std::string("the program") + no_recorder_for_standard_abi, EXIT_FAILURE);
  if (find_in(path.c_str(), RTLD_NOLOAD, this_mpi.mark) != nullptr) return true;
  for (const MpiLibrary& other : mpi_libraries) {
    if (find_in(path.c_str(), RTLD_NOLOAD, other.mark) == nullptr) continue;
    end_program("the program uses " + std::string(other.name) + ", but the recorder for " + std::string(this_mpi.name) +
                    " was loaded; use --mpi-library " + std::string(other.name),
                EXIT_FAILURE);
  }
  if (this_mpi.is_named_in(path)) return true;
  end_program("the program uses " + path + ", which is neither Open MPI nor MPICH, so no recorder fits", EXIT_FAILURE);
}

void* find_in_fitting_mpi(const char* symbol) {
  [[maybe_unused]] static const bool fits = refuse_other_mpi();
  return find_or_end(symbol);
}

}  // namespace

void* resolve(const char* symbol, std::atomic<void*>& slot) {
  void* const entry = find_in_fitting_mpi(symbol);
  slot.store(entry, std::memory_order_relaxed);
  return entry;
}

void* find_mpi_object(const char* symbol) {
  // An executable has its own copy of each object that it uses, which then counts for MPI too.
  void* const in_library = find_in_fitting_mpi(symbol);
  void* const global = ::dlsym(RTLD_DEFAULT, symbol);
  return global != nullptr ? global : in_library;
}

bool is_taken_by_other_tool(const char* symbol) { return !is_own(::dlsym(RTLD_DEFAULT, symbol)); }

}  // namespace otfmill::record
