# The sirnet command. Each layer uses only those above it.
sirnet_archive(sirnet_coordinator)
target_link_libraries(sirnet_coordinator PUBLIC sirnet_lib)
sirnet_layer(cluster USES record wire)
sirnet_layer(live USES cluster realtime report)
sirnet_layer(reference USES experiment)
sirnet_layer(cli USES api live reference)

add_executable(sirnet cli/main.c)
target_link_libraries(sirnet PRIVATE sirnet_coordinator)
add_dependencies(sirnet sirnet-node sirnet-read-mat)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/sirnet)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${CMAKE_BINARY_DIR}/share/sirnet/examples SYMBOLIC)

# Only this program loads librsvg, so that sirnet starts quickly.
pkg_check_modules(RSVG REQUIRED IMPORTED_TARGET librsvg-2.0 cairo-pdf)
add_executable(sirnet-convert-svg ../report/convert/main.c)
target_link_libraries(sirnet-convert-svg PRIVATE PkgConfig::RSVG)
set_target_properties(sirnet-convert-svg PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/sirnet)
add_dependencies(sirnet sirnet-convert-svg)
