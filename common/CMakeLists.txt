pkg_check_modules(COMMON_NEEDS REQUIRED IMPORTED_TARGET GLOBAL libczmq libzmq sleef libxxhash libsodium)

sirnet_library(sirnet_common)
target_include_directories(sirnet_common PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sirnet_common PUBLIC sirnet_proto PkgConfig::COMMON_NEEDS Threads::Threads m)
