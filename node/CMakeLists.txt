sirnet_library(sirnet_node)
target_link_libraries(sirnet_node PUBLIC sirnet_common)

add_executable(sirnet-node main.c)
target_link_libraries(sirnet-node PRIVATE sirnet_node)
