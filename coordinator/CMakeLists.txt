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
