find_package(nlohmann_json 3.9 REQUIRED)

otfmill_add_layer(commands USES otfmill_output PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(otfmill_commands PUBLIC OTFMILL_VERSION="${PROJECT_VERSION}")
