find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

otfmill_add_layer(view USES otfmill_analysis)
target_include_directories(otfmill_view SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/page_bytes.inc
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=${generated}/page_bytes.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS ${page_files} embed_page.cmake
  COMMENT "Embedding the report's page")
target_sources(otfmill_view PRIVATE ${generated}/page_bytes.inc)
set_source_files_properties(page.cpp PROPERTIES INCLUDE_DIRECTORIES ${generated})
