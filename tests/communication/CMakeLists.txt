if(TARGET otfmill_record_openmpi)
  add_executable(planted_delay planted_delay.c)
  target_link_libraries(planted_delay PRIVATE otfmill_mpi_openmpi)
endif()

add_executable(print_analyses print_analyses.cpp)
target_link_libraries(print_analyses PRIVATE otfmill::otfmill)
