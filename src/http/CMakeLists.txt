# cpp-httplib brings OpenSSL with it, which would slow the start of every command. So it is linked into a module, and
# only `otfmill view` loads that.
# It comes with a file for CMake if that built it, and in Debian with one for pkg-config.
find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()

otfmill_add_layer(http PRIVATE otfmill_base)
set_property(TARGET otfmill_http PROPERTY SOURCES server.cpp)
file(RELATIVE_PATH installed_module ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(otfmill_http PRIVATE OTFMILL_INSTALLED_MODULE="${installed_module}")

add_library(otfmill_http_module MODULE module/listen.cpp)
set_target_properties(otfmill_http_module PROPERTIES OUTPUT_NAME otfmill-http INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(otfmill_http_module PRIVATE $<TARGET_PROPERTY:otfmill_http,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(otfmill_http_module PRIVATE httplib::httplib Threads::Threads)
# The bounds rest on functions that later versions have changed.
if(httplib_VERSION VERSION_LESS 0.15)
  target_compile_definitions(otfmill_http_module PRIVATE OTFMILL_BOUNDS_REQUESTS)
endif()
add_dependencies(otfmill_http otfmill_http_module)
install(TARGETS otfmill_http_module LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
