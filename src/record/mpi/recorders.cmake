# For each MPI that is found, as NAME (openmpi or mpich):
#   otfmill_mpi_NAME     what a program needs to use that MPI and otfmill/record.h
#   otfmill_record_NAME  the recorder, libotfmill-record-NAME.so
# The global property OTFMILL_RECORDED_MPIS lists the names, and otfmill_mpi_default is the first of these MPIs.

set(OTFMILL_MPI_COMPILERS mpicc mpicc.openmpi mpicc.mpich CACHE STRING
    "The MPI compiler wrappers to build recorders for; the first of each family counts")

file(GLOB live_sources CONFIGURE_DEPENDS live/*.cpp unwind/*.cpp)
file(GLOB mpi_sources CONFIGURE_DEPENDS mpi/*.cpp)
add_library(otfmill_record_live OBJECT EXCLUDE_FROM_ALL ${live_sources})
target_link_libraries(otfmill_record_live PUBLIC otfmill_record Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(otfmill_record_live PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Sets `name`, `includes` and `links` from what the wrapper would run. `name` is empty for any other MPI.
function(otfmill_inspect_mpi compiler)
  execute_process(COMMAND ${compiler} -show OUTPUT_VARIABLE command ERROR_QUIET)
  separate_arguments(includes UNIX_COMMAND "${command}")
  set(links ${includes})
  list(FILTER includes INCLUDE REGEX "^-I")
  list(TRANSFORM includes REPLACE "^-I" "")
  list(FILTER links INCLUDE REGEX "^-[Ll]|^-Wl,")
  set(name "")
  find_file(header mpi.h PATHS ${includes} NO_DEFAULT_PATH NO_CACHE)
  if(header)
    file(STRINGS ${header} family REGEX "define +(OPEN_MPI|MPICH_NAME) ")
    if(family MATCHES OPEN_MPI)
      set(name openmpi)
    elseif(family)
      set(name mpich)
    endif()
  endif()
  return(PROPAGATE name includes links header)
endfunction()

function(otfmill_add_recorder compiler)
  otfmill_inspect_mpi(${compiler})
  if(NOT name OR TARGET otfmill_record_${name})
    return()
  endif()
  message(STATUS "Recorder for ${name}: ${header}")
  set_property(GLOBAL APPEND PROPERTY OTFMILL_RECORDED_MPIS ${name})

  add_library(otfmill_mpi_${name}_header INTERFACE)
  target_include_directories(otfmill_mpi_${name}_header SYSTEM INTERFACE ${includes})
  target_compile_definitions(otfmill_mpi_${name}_header INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  add_library(otfmill_mpi_${name} INTERFACE)
  target_link_libraries(otfmill_mpi_${name} INTERFACE otfmill_mpi_${name}_header ${links} ${CMAKE_DL_LIBS})
  target_include_directories(otfmill_mpi_${name} INTERFACE ${PROJECT_SOURCE_DIR}/include)

  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(MAKE_DIRECTORY ${generated})
  list(TRANSFORM includes PREPEND -I)
  add_custom_command(
    OUTPUT ${generated}/mpi_functions.def
    COMMAND ${CMAKE_C_COMPILER} ${includes} -E -P -x c ${header} -o ${generated}/mpi.i
    COMMAND ${CMAKE_COMMAND} -DINPUT=${generated}/mpi.i -DOUTPUT=${generated}/mpi_functions.def
            -P ${CMAKE_CURRENT_SOURCE_DIR}/mpi/list_functions.cmake
    DEPENDS ${header} mpi/list_functions.cmake mpi/call_families.cmake
    VERBATIM)

  set(recorder otfmill_record_${name})
  add_library(${recorder} SHARED ${mpi_sources} ${generated}/mpi_functions.def)
  target_include_directories(${recorder} PRIVATE ${generated})
  target_compile_definitions(${recorder} PRIVATE OTFMILL_MPI_LIBRARY="${name}")
  target_compile_options(${recorder} PRIVATE -Wno-deprecated-declarations $<$<CONFIG:Release>:-O2>)
  target_link_libraries(${recorder} PRIVATE otfmill_record_live otfmill_mpi_${name}_header)
  # It links no MPI, but keeps the wrapper's search path for a program whose linker has dropped MPI.
  list(FILTER links INCLUDE REGEX "^-Wl,")
  target_link_options(${recorder} PRIVATE ${links} LINKER:-Bsymbolic-functions LINKER:-z,defs LINKER:--as-needed
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mpi/exports.map)
  set_target_properties(${recorder} PROPERTIES OUTPUT_NAME otfmill-record-${name} CXX_VISIBILITY_PRESET hidden
                        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  install(TARGETS ${recorder} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

foreach(compiler ${OTFMILL_MPI_COMPILERS})
  otfmill_add_recorder(${compiler})
endforeach()

get_property(recorded_mpis GLOBAL PROPERTY OTFMILL_RECORDED_MPIS)
if(recorded_mpis)
  list(GET recorded_mpis 0 first)
  add_library(otfmill_mpi_default INTERFACE)
  target_link_libraries(otfmill_mpi_default INTERFACE otfmill_mpi_${first})

  # For tests. It has its own copy of this folder's code, and is preloaded after the sanitizer's library.
  get_target_property(shared_sources otfmill_record SOURCES)
  get_target_property(recorder_sources otfmill_record_${first} SOURCES)
  add_library(otfmill_record_sanitized MODULE EXCLUDE_FROM_ALL ${shared_sources} ${live_sources} ${recorder_sources})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET otfmill_record_sanitized PROPERTY ${property} $<TARGET_PROPERTY:otfmill_record,${property}>
                 $<TARGET_PROPERTY:otfmill_record_${first},${property}>)
  endforeach()
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(otfmill_record_sanitized PRIVATE ${sanitizers} -O0 -g1 -Wno-deprecated-declarations)
  target_compile_definitions(otfmill_record_sanitized PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(otfmill_record_sanitized PRIVATE ${sanitizers} $<TARGET_PROPERTY:otfmill_record_${first},LINK_OPTIONS>)
  target_link_libraries(otfmill_record_sanitized PRIVATE otfmill_format otfmill_base otfmill_mpi_${first}_header)
  add_dependencies(otfmill_record_sanitized otfmill_record_${first})
  set_target_properties(otfmill_record_sanitized PROPERTIES CXX_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/${first})

  # Never built. The recorders are unity builds, so this is what gives clang-tidy and editors a command for each file.
  add_library(otfmill_record_files OBJECT EXCLUDE_FROM_ALL ${live_sources} ${mpi_sources})
  target_include_directories(otfmill_record_files PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${first})
  target_compile_definitions(otfmill_record_files PRIVATE OTFMILL_MPI_LIBRARY="${first}")
  target_compile_options(otfmill_record_files PRIVATE -Wno-deprecated-declarations)
  target_link_libraries(otfmill_record_files PRIVATE otfmill_record otfmill_mpi_${first})
endif()
