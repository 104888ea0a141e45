set(data ${CMAKE_CURRENT_BINARY_DIR}/data)
file(GLOB support_modules CONFIGURE_DEPENDS ../support/*.py)
add_custom_command(
  OUTPUT ${data}/archive/traces.otf2
  COMMAND Python3::Interpreter -m support.busy_specimen ${data}
  DEPENDS ${support_modules}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)

add_library(fuzz_target STATIC fuzz_target.cpp ${data}/archive/traces.otf2)
target_compile_definitions(fuzz_target PRIVATE OTFMILL_FUZZED_ARCHIVE="${data}/archive")
target_include_directories(fuzz_target PUBLIC ..)
target_link_libraries(fuzz_target PUBLIC otfmill_cli)
if(OTFMILL_SANITIZE MATCHES fuzzer)
  target_link_options(fuzz_target INTERFACE -fsanitize=fuzzer)
else()
  target_sources(fuzz_target PRIVATE replay.cpp)
endif()

add_custom_target(fuzzers)
add_dependencies(cpp_tests fuzzers)

function(otfmill_add_fuzzer name mutants)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_target otfmill_commands)
  add_dependencies(fuzzers fuzz_${name})
  # Inputs that once made a target fail are kept in found/NAME.
  file(GLOB found CONFIGURE_DEPENDS found/${name})
  add_test(NAME replay_${name} COMMAND fuzz_${name} ${mutants} ${data}/seeds/${name} ${found})
endfunction()

otfmill_add_fuzzer(anchor 300)
otfmill_add_fuzzer(definitions 2000)
otfmill_add_fuzzer(events 4000)
