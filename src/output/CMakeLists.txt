find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
# Only the header: the library is loaded when it is needed.
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)

otfmill_add_layer(output USES otfmill_table)
target_include_directories(otfmill_output SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR})
target_compile_definitions(otfmill_output PRIVATE OTFMILL_VERSION="${PROJECT_VERSION}")
