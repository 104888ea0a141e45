include(${PROJECT_SOURCE_DIR}/cmake/reference_library.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/subfolders.cmake)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)

if(TARGET otf2::otf2)
  foreach(tool make_trace reference_read repeat_trace)
    add_executable(${tool} ${tool}.cpp)
    target_link_libraries(${tool} PRIVATE otf2::otf2 Threads::Threads)
  endforeach()
endif()

otfmill_add_subfolders()
