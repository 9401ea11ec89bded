pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)

file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb-c.c" OUTPUT_VARIABLE sources)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb-c.h" OUTPUT_VARIABLE headers)
add_custom_command(OUTPUT ${sources} ${headers}
                   COMMAND ${PROTOC_C} --c_out=${CMAKE_CURRENT_BINARY_DIR} ${protos}
                   DEPENDS ${protos}
                   WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(sirnet_proto STATIC ${sources})
target_include_directories(sirnet_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sirnet_proto PUBLIC PkgConfig::PROTOBUF_C)
