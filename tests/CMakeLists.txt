set(CMAKE_C_VISIBILITY_PRESET default) # Criterion looks main and the tests up by name
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(sirnet_test_code STATIC ${sources})
target_include_directories(sirnet_test_code PUBLIC .)
target_link_libraries(sirnet_test_code PUBLIC sirnet_coordinator sirnet_node PkgConfig::CRITERION PkgConfig::MATIO)
target_link_options(sirnet_test_code INTERFACE -Wl,--wrap=sn_model_at,--wrap=sn_coupling_find) # see seams/rows.h
target_compile_definitions(sirnet_test_code PUBLIC SN_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                                                   SN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(lib/api/installed.c PROPERTIES COMPILE_DEFINITIONS SN_SANITIZE="${SIRNET_SANITIZE}")

# Criterion finds the tests by itself, so nothing refers to them and the whole archive must be linked.
add_executable(sirnet-tests support/main.c)
target_link_libraries(sirnet-tests PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,sirnet_test_code>")
add_dependencies(sirnet-tests sirnet libsirnet)

add_executable(sirnet-test-node seams/main.c seams/wide/main.c)
target_link_libraries(sirnet-test-node PRIVATE sirnet_test_code)
add_executable(sirnet-test-command ${PROJECT_SOURCE_DIR}/coordinator/cli/main.c seams/wide/main.c)
target_link_libraries(sirnet-test-command PRIVATE sirnet_test_code)
add_dependencies(sirnet-tests sirnet-test-node sirnet-test-command)

add_executable(sirnet-faulty-node coordinator/cluster/main.c)
target_link_libraries(sirnet-faulty-node PRIVATE sirnet_node)
target_link_options(sirnet-faulty-node PRIVATE -Wl,--wrap=sn_window_play)
add_dependencies(sirnet-tests sirnet-faulty-node)

file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/targets/*.c)
add_library(sirnet_fuzz_entry OBJECT fuzz/main.c)
target_include_directories(sirnet_fuzz_entry PUBLIC .)
target_link_libraries(sirnet_fuzz_entry PUBLIC sirnet_coordinator sirnet_node)
if(SIRNET_SANITIZE MATCHES fuzzer)
  add_executable(sirnet-fuzz ${fuzz_targets})
  target_link_libraries(sirnet-fuzz PRIVATE sirnet_fuzz_entry)
  target_link_options(sirnet-fuzz PRIVATE -fsanitize=fuzzer)
endif()

# The tests build the example plug-ins as a user would; this holds them to our warnings and lint too.
file(GLOB example_plugins CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/plugin/*.c)
add_library(sirnet_example_plugins OBJECT ${example_plugins})
target_include_directories(sirnet_example_plugins PRIVATE ${PROJECT_SOURCE_DIR}/include)

# The tests' python3. An instrumented library needs the sanitizer's runtime to be loaded first.
set(preload "")
if(SIRNET_SANITIZE MATCHES address)
  set(preload "LD_PRELOAD=\"$(${CMAKE_C_COMPILER} -print-file-name=libasan.so) libstdc++.so.6\" ASAN_OPTIONS=detect_leaks=0")
endif()
configure_file(python/python3.in bin/python3 @ONLY)
