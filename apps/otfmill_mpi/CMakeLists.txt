add_library(otfmill_team_program OBJECT team_program.cpp)
target_link_libraries(otfmill_team_program PUBLIC otfmill_cli otfmill_distributed)

add_executable(otfmill-mpi main.cpp convert_command.cpp analysis_commands.cpp)
# FastOTF2Converter goes on as this program under a launcher, and so need not link MPI itself.
add_executable(FastOTF2Converter-mpi fastotf2_main.cpp)

foreach(program otfmill-mpi FastOTF2Converter-mpi)
  target_link_libraries(${program} PRIVATE otfmill_team_program)
  # An MPI from an environment module is not where the loader looks.
  set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${program})
endforeach()
