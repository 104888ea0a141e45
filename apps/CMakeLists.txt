add_subdirectory(cli)

# Each file in otfmill/ adds its commands to the program. They are objects, so that none is left out as unused.
file(GLOB command_sources CONFIGURE_DEPENDS otfmill/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(otfmill_commands OBJECT ${command_sources})
target_link_libraries(otfmill_commands PUBLIC otfmill_cli otfmill_viewer otfmill_record)
add_executable(otfmill_program otfmill/main.cpp)
set_target_properties(otfmill_program PROPERTIES OUTPUT_NAME otfmill)
target_link_libraries(otfmill_program PRIVATE otfmill_commands)

file(GLOB converter_sources CONFIGURE_DEPENDS fastotf2_converter/*.cpp)
add_executable(FastOTF2Converter ${converter_sources})
target_link_libraries(FastOTF2Converter PRIVATE otfmill_cli)

if(TARGET otfmill_distributed)
  add_subdirectory(otfmill_mpi)
endif()

install(TARGETS otfmill_program FastOTF2Converter)
