#include "team_program.hpp"

int main(int argc, char** argv) {
  return otfmill::cli::run_team_program({"otfmill-mpi", "Shares one of otfmill's jobs between MPI ranks.",
                                         "  mpirun -n 8 otfmill-mpi convert run/traces.otf2 -o tables\n"
                                         "  srun otfmill-mpi profile run\n"
                                         "  otfmill-mpi convert --help",
                                         otfmill::cli::registered_commands()},
                                        argc, argv);
}
