if(TARGET otfmill_mpi_default)
  add_library(example_runtime STATIC runtime.cpp)
  target_include_directories(example_runtime PUBLIC .)
  target_link_libraries(example_runtime PUBLIC otfmill_mpi_default)

  add_executable(example_active_messages graph_search.cpp)
  set_target_properties(example_active_messages PROPERTIES OUTPUT_NAME active_messages)
  target_link_libraries(example_active_messages PRIVATE example_runtime)
endif()
