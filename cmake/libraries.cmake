# sirnet_library(NAME): a static library of every source under the current folder but main.c.
# Files named *_simd.c, and those under rules/ and couplings/, are compiled once for each instruction set.
function(sirnet_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
  list(FILTER sources EXCLUDE REGEX "(^|/)main\\.c$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

  list(FILTER sources INCLUDE REGEX "_simd\\.c$|^rules/|^couplings/")
  if(sources AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_library(${name}_avx2 OBJECT ${sources})
    target_compile_options(${name}_avx2 PRIVATE -mavx2 -mfma ${SIRNET_KERNEL_LEVEL})
    target_include_directories(${name}_avx2 PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
    add_dependencies(${name}_avx2 sirnet_proto)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_avx2>)
  else()
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS ${SIRNET_KERNEL_LEVEL})
  endif()
endfunction()
