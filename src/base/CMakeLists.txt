find_path(UTF8CPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

otfmill_add_layer(base USES fmt::fmt Threads::Threads nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(otfmill_base SYSTEM PRIVATE ${UTF8CPP_INCLUDE_DIR})
# The recorders take this file alone, and so need no {fmt}.
set_source_files_properties(shared_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
