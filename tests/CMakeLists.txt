include(${PROJECT_SOURCE_DIR}/cmake/reference_library.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/subfolders.cmake)

find_package(GTest CONFIG QUIET)
find_package(rapidcheck CONFIG QUIET)
if(NOT (TARGET GTest::gmock AND TARGET rapidcheck AND TARGET otf2::otf2))
  message(STATUS "The tests are left out: they need GoogleTest, RapidCheck and libotf2")
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)

add_executable(reference_tables support/reference_tables.cpp)
target_link_libraries(reference_tables PRIVATE otf2::otf2)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(specimen_folder ${CMAKE_CURRENT_BINARY_DIR}/specimen)
add_custom_command(
  OUTPUT ${specimen_folder}/archive/traces.otf2
  COMMAND Python3::Interpreter -m support.specimen ${specimen_folder}
  DEPENDS support/specimen.py support/archives.py support/handmade.py support/libotf2.py
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_library(specimen STATIC support/specimen_copy.cpp ${specimen_folder}/archive/traces.otf2)
target_compile_definitions(specimen PRIVATE OTFMILL_SPECIMEN="${specimen_folder}/archive")
target_include_directories(specimen PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(specimen PUBLIC otfmill_scan fmt::fmt)

# All that ctest runs, for builds that want nothing else.
add_custom_target(cpp_tests)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
if(unit_sources)
  add_executable(unit_tests ${unit_sources})
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(unit_tests PRIVATE GTest::gtest_main GTest::gmock rapidcheck otf2::otf2 specimen)
  set_property(SOURCE unit/profile_test.cpp PROPERTY COMPILE_DEFINITIONS OTFMILL_SAMPLE="${PROJECT_SOURCE_DIR}/sample")
  # Optimising test code takes longer than running it.
  target_compile_options(unit_tests PRIVATE -O0)
  target_link_libraries(unit_tests PRIVATE otfmill_library otfmill_record)
  add_dependencies(cpp_tests unit_tests)
  include(GoogleTest)
  gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

otfmill_add_subfolders()
