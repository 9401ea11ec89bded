pkg_check_modules(COORDINATOR_NEEDS REQUIRED IMPORTED_TARGET GLOBAL glib-2.0 libfyaml jansson lapacke libpng matio)

sirnet_library(sirnet_coordinator)
target_link_libraries(sirnet_coordinator PUBLIC sirnet_common PkgConfig::COORDINATOR_NEEDS csv)

add_executable(sirnet cli/main.c)
target_link_libraries(sirnet PRIVATE sirnet_coordinator)
add_dependencies(sirnet sirnet-node)
