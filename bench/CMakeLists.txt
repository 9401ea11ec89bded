add_executable(library_call library_call.c)
target_link_libraries(library_call PRIVATE libsirnet)
add_subdirectory(peers)
