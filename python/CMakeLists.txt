# The Python module, if Python's development files and nanobind are there. It can be imported from build/python.
if(OTFMILL_SANITIZE)
  return()
endif()

set(need QUIET)
if(SKBUILD)
  set(need REQUIRED)
endif()
find_package(Python 3.11 ${need} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 2.12 CONFIG ${need})
endif()
if(NOT nanobind_FOUND)
  message(STATUS "No Python module: it needs Python's development files and nanobind")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/otfmill)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(otfmill_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(otfmill_python PRIVATE .)
target_link_libraries(otfmill_python PRIVATE otfmill_library)
target_link_options(otfmill_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(otfmill_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
# nanobind's own sources are not held to our warnings.
set_target_properties(nanobind-static PROPERTIES COMPILE_WARNING_AS_ERROR OFF)

file(MAKE_DIRECTORY ${package})
file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/otfmill otfmill/*.py* otfmill/py.typed)
foreach(name IN LISTS python_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/otfmill/${name} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS otfmill_python LIBRARY DESTINATION otfmill COMPONENT python)
endif()
