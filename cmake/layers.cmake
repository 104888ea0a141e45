# Makes the current folder of src/ the library otfmill_NAME, which may use the given targets and no others.
# A layer sees another's headers only through a link that comes with its target, so a wrong include does not compile.
function(otfmill_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(otfmill_${name} STATIC ${sources})

  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  target_include_directories(otfmill_${name} PUBLIC ${headers} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(otfmill_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
endfunction()
