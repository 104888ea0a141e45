#pragma once

// The two families of MPI libraries. Their handles and constants differ, so each has a recorder of its own.

#include <array>
#include <string_view>

namespace otfmill::record {

struct MpiLibrary {
  std::string_view name;
  /// How the file names of its C library begin.
  std::array<std::string_view, 12> file_names;
  /// A symbol that its C library has, under whatever name, and the other family's lacks.
  const char* mark;
  /// Where a symbol is looked for if the program has loaded no library that has it.
  std::array<const char*, 4> default_libraries;
  /// Its launcher sets this variable.
  const char* launcher_variable;

  /// Whether the text, a path or a list of paths, names this library.
  [[nodiscard]] constexpr bool is_named_in(std::string_view text) const {
    for (const std::string_view file_name : file_names) {
      if (!file_name.empty() && text.find(file_name) != std::string_view::npos) return true;
    }
    return false;
  }
};

constexpr std::array<MpiLibrary, 2> mpi_libraries = {{
    {"openmpi",
     {"libmpi.so.40"},
     "ompi_mpi_comm_world",
     {"libmpi.so.40", "libmpi_mpifh.so.40", "libmpi_usempif08.so.40"},
     "OMPI_COMM_WORLD_SIZE"},
    // Cray names its MPICH after the compiler, as libmpi_gnu_123.so.12 or, earlier, libmpich_intel.so.3.
    {"mpich",
     {"libmpich.so", "libmpi.so.12", "libmpich_", "libmpi_gnu", "libmpi_cray", "libmpi_intel", "libmpi_nvidia",
      "libmpi_amd", "libmpi_aocc"},
     "MPIR_Dup_fn",
     {"libmpich.so.12", "libmpi.so.12", "libmpichfort.so.12", "libmpifort.so.12"},
     "MPI_LOCALNRANKS"},
}};

/// The standard ABI of MPI 5 has handles and constants of its own, whichever family implements it.
constexpr std::string_view standard_abi_library = "libmpi_abi.so";
constexpr const char* no_recorder_for_standard_abi =
    " uses libmpi_abi, the standard MPI ABI, for which there is no recorder; link it with its MPI's own library";

}  // namespace otfmill::record
