add_subdirectory(cli)

# Each file in otfmill/ adds its commands to the program. They are objects, so that none is left out as unused.
file(GLOB command_sources CONFIGURE_DEPENDS otfmill/*.cpp)
add_executable(otfmill_program ${command_sources})
set_target_properties(otfmill_program PROPERTIES OUTPUT_NAME otfmill)
target_link_libraries(otfmill_program PRIVATE otfmill_cli otfmill_view otfmill_record)

file(GLOB converter_sources CONFIGURE_DEPENDS fastotf2_converter/*.cpp)
add_executable(FastOTF2Converter ${converter_sources})
target_link_libraries(FastOTF2Converter PRIVATE otfmill_cli)

if(TARGET otfmill_distributed)
  add_subdirectory(otfmill_mpi)
endif()

install(TARGETS otfmill_program FastOTF2Converter)
