cmake_minimum_required(VERSION 3.25)
project(otfmill VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "A toolkit for OTF2 traces")

option(OTFMILL_BUILD_TESTS "Build the tests, the examples and the benchmark tools" ${PROJECT_IS_TOP_LEVEL})
option(OTFMILL_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
set(OTFMILL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(GNUInstallDirs)
include(cmake/compiler_options.cmake)
include(cmake/layers.cmake)

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

set(folders base format trace scan table match convert output analysis view http viewer record jobs library distributed)
list(TRANSFORM folders PREPEND src/)
list(APPEND folders apps python packaging)
if(SKBUILD)
  # A wheel holds only the Python module, and compiles {fmt} in.
  list(REMOVE_ITEM folders src/http src/viewer src/record src/distributed apps packaging)
  add_compile_definitions(FMT_HEADER_ONLY)
  add_link_options(LINKER:--as-needed)
endif()

if(OTFMILL_BUILD_TESTS)
  enable_testing()
  list(APPEND folders examples bench tests)
endif()

foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
