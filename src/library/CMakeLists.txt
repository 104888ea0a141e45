# The public API, on top of all the other layers.
otfmill_add_layer(library USES otfmill_jobs otfmill_analysis)

# The programs link the layers statically. Users get them as one shared library, which hides what they depend on.
set(layers base format trace scan table match convert output analysis jobs library)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:otfmill_\\0>")
add_library(otfmill SHARED ${layers})
add_library(otfmill::otfmill ALIAS otfmill)
set_target_properties(otfmill PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                         LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(otfmill PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(otfmill PUBLIC cxx_std_20)
target_include_directories(otfmill PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(otfmill PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/otfmill)
write_basic_package_version_file(otfmillConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS otfmill EXPORT otfmill)
install(EXPORT otfmill NAMESPACE otfmill:: FILE otfmillConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/otfmillConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/otfmill TYPE INCLUDE)
