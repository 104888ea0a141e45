if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${OTFMILL_WARNINGS_AS_ERRORS})

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers;-fno-semantic-interposition>"
  # A corrupt timestamp may overflow a duration: the row is then wrong, but the program's behaviour stays defined.
  "$<$<COMPILE_LANGUAGE:CXX>:-fwrapv>"
  # Clock correction must round as libotf2 does, which a fused multiply-add would not.
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")

if(OTFMILL_SANITIZE)
  add_compile_options(-fsanitize=${OTFMILL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS OTFMILL_SANITIZED)
  add_link_options(-fsanitize=${OTFMILL_SANITIZE})
endif()
