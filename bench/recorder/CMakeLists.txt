if(TARGET otfmill_mpi_openmpi)
  add_executable(recorder_loops loops.c)
  target_link_libraries(recorder_loops PRIVATE otfmill_mpi_openmpi)
endif()
