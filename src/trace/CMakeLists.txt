find_path(UTF8CPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

otfmill_add_layer(trace USES otfmill_format fmt::fmt Threads::Threads)
target_include_directories(otfmill_trace SYSTEM PRIVATE ${UTF8CPP_INCLUDE_DIR})
