# Only the header: the library is loaded when it is needed.
find_path(LIBARCHIVE_INCLUDE_DIR archive_entry.h REQUIRED)

otfmill_add_layer(trace USES otfmill_base otfmill_format)
target_include_directories(otfmill_trace SYSTEM PRIVATE ${LIBARCHIVE_INCLUDE_DIR})
