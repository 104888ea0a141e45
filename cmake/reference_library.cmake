# libotf2 judges otfmill in tests and benchmarks. The product itself never links it.
find_path(OTF2_INCLUDE_DIR otf2/otf2.h)
find_library(OTF2_LIBRARY otf2)
if(OTF2_INCLUDE_DIR AND OTF2_LIBRARY AND NOT TARGET otf2::otf2)
  add_library(otf2::otf2 UNKNOWN IMPORTED GLOBAL)
  set_target_properties(otf2::otf2 PROPERTIES IMPORTED_LOCATION ${OTF2_LIBRARY}
                                              INTERFACE_INCLUDE_DIRECTORIES ${OTF2_INCLUDE_DIR})
endif()
