# This folder's own files are what `otfmill record` and `otfmill recover` need. live/, mpi/ and unwind/ run inside the
# recorded program, and only the recorders link them.
find_path(LIBDW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)

otfmill_add_layer(record USES otfmill_format PRIVATE otfmill_base Threads::Threads)
target_include_directories(otfmill_record SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})
get_target_property(sources otfmill_record SOURCES)
list(FILTER sources EXCLUDE REGEX "/(live|mpi|unwind)/[^/]*$")
set_property(TARGET otfmill_record PROPERTY SOURCES ${sources})
target_compile_definitions(otfmill_record PRIVATE OTFMILL_RECORDER_VERSION="${PROJECT_VERSION}")

install(FILES ${PROJECT_SOURCE_DIR}/include/otfmill/record.h ${PROJECT_SOURCE_DIR}/include/otfmill/record.hpp
              ${PROJECT_SOURCE_DIR}/include/otfmill/traced_communicator.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/otfmill)

# `otfmill record` looks for the recorders here, seen from its own folder.
file(RELATIVE_PATH installed_recorders ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(otfmill_record PRIVATE OTFMILL_INSTALLED_RECORDERS="${installed_recorders}")

option(OTFMILL_BUILD_RECORDERS "Build a recorder for each MPI that is found" ON)
# A sanitized library cannot be preloaded into an ordinary program.
if(OTFMILL_BUILD_RECORDERS AND NOT OTFMILL_SANITIZE AND NOT SKBUILD)
  include(mpi/recorders.cmake)
endif()
