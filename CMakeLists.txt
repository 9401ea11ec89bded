cmake_minimum_required(VERSION 3.25)
project(sirnet VERSION 0.2.0 LANGUAGES C CXX)

option(SIRNET_TESTS "Build the tests" OFF)
option(SIRNET_WERROR "Treat warnings as errors" OFF)
set(SIRNET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
# Fusing is written out where we want it, so that every compiler and machine gives the same bits.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${SIRNET_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE SN_VERSION="${PROJECT_VERSION}")
add_link_options(-Wl,--as-needed)
set(SIRNET_KERNEL_LEVEL -O3)
if(SIRNET_SANITIZE)
  set(SIRNET_KERNEL_LEVEL -O1) # instrumented kernels take minutes to optimise further
  add_compile_options(-O1)
  add_compile_options(-fsanitize=${SIRNET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SIRNET_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/layers.cmake)
add_library(sirnet_headers INTERFACE)
target_include_directories(sirnet_headers INTERFACE include)

# Until the last include against the flow has gone.
include_directories(. common lib coordinator include ${CMAKE_BINARY_DIR}/proto)
pkg_check_modules(TRANSITION REQUIRED glib-2.0 libczmq)
include_directories(SYSTEM ${TRANSITION_INCLUDE_DIRS} ${CMAKE_BINARY_DIR}/proto)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(node)
add_subdirectory(lib)
add_subdirectory(coordinator)
target_link_libraries(sirnet_lib PUBLIC sirnet_coordinator) # until the last call against the flow has gone
add_subdirectory(bench/peers EXCLUDE_FROM_ALL)
include(cmake/install.cmake)
if(SIRNET_TESTS)
  add_subdirectory(tests)
endif()
