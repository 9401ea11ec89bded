sirnet_archive(sirnet_node)
target_link_libraries(sirnet_node PUBLIC sirnet_common)
sirnet_layer(node FOLDER . USES plugin realtime wire)

add_executable(sirnet-node main.c)
target_link_libraries(sirnet-node PRIVATE sirnet_node)
