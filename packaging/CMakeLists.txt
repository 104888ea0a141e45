# What makes an installation run wherever it is moved, the shells' completions, and the archive that CPack makes of it.

option(OTFMILL_BUNDLE_FMT "Install a copy of the shared {fmt} library, for otfmill alone" ON)

set(private_libraries ${CMAKE_INSTALL_LIBDIR}/otfmill)
get_target_property(fmt_type fmt::fmt TYPE)
if(OTFMILL_BUNDLE_FMT AND fmt_type STREQUAL SHARED_LIBRARY)
  install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt LIBRARY DESTINATION ${private_libraries})
  file(GLOB fmt_licence /usr/share/doc/libfmt-dev/copyright /usr/share/licenses/fmt/LICENSE*)
  install(FILES ${fmt_licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/fmt)

  file(RELATIVE_PATH from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/otfmill)
  foreach(target otfmill otfmill_program FastOTF2Converter otfmill-mpi FastOTF2Converter-mpi)
    if(NOT TARGET ${target})
      continue()
    elseif(target STREQUAL otfmill)
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/otfmill)
    else()
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${from_programs})
    endif()
    # CMake would otherwise keep room with empty entries, which make the loader search the current folder.
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  endforeach()
endif()

function(otfmill_install_completion shell file folder)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/completion.${shell})
  add_custom_command(OUTPUT ${script} COMMAND otfmill_program completion ${shell} > ${script} DEPENDS otfmill_program)
  add_custom_target(otfmill_${shell}_completion ALL DEPENDS ${script})
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${file})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  otfmill_install_completion(bash otfmill bash-completion/completions)
  otfmill_install_completion(zsh _otfmill zsh/site-functions)
  otfmill_install_completion(fish otfmill.fish fish/vendor_completions.d)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/sample DESTINATION ${CMAKE_INSTALL_DATADIR}/otfmill)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME otfmill-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
