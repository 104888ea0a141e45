# Each program is built for each MPI that has a recorder, as build/tools/MPI/NAME.
get_property(recorded_mpis GLOBAL PROPERTY OTFMILL_RECORDED_MPIS)
if(NOT recorded_mpis)
  return()
endif()
add_custom_target(recorder_tests)

function(add_recorded_program mpi name)
  add_executable(${mpi}_${name} ${ARGN})
  set_target_properties(${mpi}_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/${mpi})
  # GCC mistakes MPICH's MPI_STATUSES_IGNORE for an empty array.
  target_compile_options(${mpi}_${name} PRIVATE -O0 $<$<C_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
  target_link_libraries(${mpi}_${name} PRIVATE otfmill_mpi_${mpi} Threads::Threads)
  add_dependencies(recorder_tests ${mpi}_${name} otfmill_record_${mpi})
endfunction()

function(add_recorded_library mpi name)
  add_library(${mpi}_${name} MODULE programs/${name}.c)
  set_target_properties(${mpi}_${name} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/${mpi})
  # A test puts a copy of MPI beside it.
  set_target_properties(${mpi}_${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(${mpi}_${name} PRIVATE otfmill_mpi_${mpi})
  add_dependencies(recorder_tests ${mpi}_${name})
endfunction()

function(add_fortran_program mpi binding)
  find_program(compiler mpifort.${mpi} NO_CACHE)
  if(NOT compiler)
    return()
  endif()
  set(program ${PROJECT_BINARY_DIR}/tools/${mpi}/fortran_${binding})
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${compiler} -w -fallow-argument-mismatch -DUSE_${binding} ${CMAKE_CURRENT_SOURCE_DIR}/programs/bindings.F90 -o ${program}
    DEPENDS programs/bindings.F90
    VERBATIM)
  add_custom_target(${mpi}_fortran_${binding} ALL DEPENDS ${program})
  add_dependencies(recorder_tests ${mpi}_fortran_${binding})
endfunction()

foreach(mpi IN LISTS recorded_mpis)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tools/${mpi})
  foreach(name messages collectives matching windows_and_files structure lifecycle)
    add_recorded_program(${mpi} ${name} programs/${name}.c)
  endforeach()
  add_recorded_library(${mpi} other_tool)
  add_recorded_library(${mpi} plugin)
  foreach(binding mpifh mpi f08)
    add_fortran_program(${mpi} ${binding})
  endforeach()
  add_recorded_program(${mpi} linked programs/lifecycle.c)
  set_property(TARGET ${mpi}_linked PROPERTY LINK_LIBRARIES otfmill_record_${mpi} otfmill_mpi_${mpi} Threads::Threads)
  add_recorded_program(${mpi} adapted programs/adapted.cpp)
endforeach()

add_library(bad_host MODULE programs/bad_host.c)
set_target_properties(bad_host PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
add_executable(plugin_host programs/plugin_host.c)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(recorder_tests bad_host plugin_host)

list(GET recorded_mpis 0 default_mpi)
add_recorded_program(${default_mpi} levels programs/levels.cpp)
target_link_libraries(${default_mpi}_levels PRIVATE example_runtime)
set_target_properties(${default_mpi}_levels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
