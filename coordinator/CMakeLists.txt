pkg_check_modules(COORDINATOR_NEEDS REQUIRED IMPORTED_TARGET GLOBAL glib-2.0 libfyaml jansson lapacke libpng
                  minizip gdk-pixbuf-2.0)
pkg_check_modules(MATIO REQUIRED IMPORTED_TARGET GLOBAL matio)
find_library(AMD_LIBRARY amd REQUIRED) # of SuiteSparse, which has no pkg-config files
find_library(BTF_LIBRARY btf REQUIRED)

sirnet_library(sirnet_coordinator)
target_link_libraries(sirnet_coordinator PUBLIC sirnet_common PkgConfig::COORDINATOR_NEEDS csv ${AMD_LIBRARY} ${BTF_LIBRARY})

add_executable(sirnet cli/main.c)
target_link_libraries(sirnet PRIVATE sirnet_coordinator)
add_dependencies(sirnet sirnet-node)

# The build folder is laid out like an installed tree, so that sirnet finds its other files the same way in both.
add_executable(sirnet-read-mat data/mat/main.c)
target_link_libraries(sirnet-read-mat PRIVATE sirnet_coordinator PkgConfig::MATIO)
set_target_properties(sirnet-read-mat PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/sirnet)
add_dependencies(sirnet sirnet-read-mat)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/sirnet)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${CMAKE_BINARY_DIR}/share/sirnet/examples SYMBOLIC)

if(SIRNET_SANITIZE MATCHES thread) # see study/tsan.c
  foreach(call g_mutex_lock g_mutex_unlock g_cond_wait g_cond_wait_until g_once_init_leave)
    target_link_options(sirnet_coordinator INTERFACE -Wl,--wrap=${call})
  endforeach()
endif()
