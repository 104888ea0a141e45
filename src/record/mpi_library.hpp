#pragma once

// The two families of MPI libraries. Their handles and constants differ, so each has a recorder of its own.

#include <array>
#include <string_view>

namespace otfmill::record {

struct MpiLibrary {
  std::string_view name;
  /// How the file names of its C library begin.
  std::array<std::string_view, 4> file_names;
  std::array<const char*, 2> fortran_libraries;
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
    {"openmpi", {"libmpi.so.40"}, {"libmpi_mpifh.so.40", "libmpi_usempif08.so.40"}, "OMPI_COMM_WORLD_SIZE"},
    {"mpich",
     {"libmpich.so", "libmpi.so.12", "libmpi_gnu", "libmpi_cray"},
     {"libmpichfort.so.12", "libmpifort.so.12"},
     "MPI_LOCALNRANKS"},
}};

}  // namespace otfmill::record
