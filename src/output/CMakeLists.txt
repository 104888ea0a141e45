find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

otfmill_add_layer(output USES otfmill_tables PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(otfmill_output SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
target_compile_definitions(otfmill_output PRIVATE OTFMILL_VERSION="${PROJECT_VERSION}")
