# libsirnet. Each layer uses only those above it.
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0 jansson)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET GLOBAL libpng minizip gdk-pixbuf-2.0)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL libfyaml)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET GLOBAL lapacke)
pkg_check_modules(MATIO REQUIRED IMPORTED_TARGET GLOBAL matio)
find_library(AMD_LIBRARY amd REQUIRED) # of SuiteSparse, which has no pkg-config files
find_library(BTF_LIBRARY btf REQUIRED)

sirnet_archive(sirnet_lib)
target_link_libraries(sirnet_lib PUBLIC sirnet_common)
sirnet_layer(util USES math NEEDS PkgConfig::GLIB PkgConfig::XXHASH Threads::Threads)
sirnet_layer(formats USES util NEEDS PkgConfig::FORMATS csv)
sirnet_layer(scenario USES formats NEEDS PkgConfig::YAML)
sirnet_layer(experiment USES scenario engine plugin)
sirnet_layer(patterns USES experiment)
sirnet_layer(optimisation USES experiment)
sirnet_layer(perron USES util NEEDS ${AMD_LIBRARY} ${BTF_LIBRARY} PkgConfig::LAPACKE)
sirnet_layer(models/power WIDE judge_simd.c rates/judge_simd.c USES experiment perron)
sirnet_layer(models/linear USES experiment perron)
sirnet_layer(models/neurons USES patterns)
sirnet_layer(models/complex USES patterns)
sirnet_layer(models/gqkp USES optimisation)
sirnet_layer(models/tsp USES optimisation)
sirnet_layer(models FLAT USES experiment)
sirnet_layer(run WIDE motion_simd.c USES experiment)
sirnet_layer(study USES run)
sirnet_layer(worst USES study)
sirnet_layer(record USES worst)
sirnet_layer(report FOLDER ../report USES scenario)
sirnet_embed(layer_report ../report/assets/page.css ../report/assets/page.js)
sirnet_layer(api USES record report NEEDS sirnet_headers)

# Raise SOVERSION when a program built against the last release would no longer work.
add_library(libsirnet SHARED $<TARGET_OBJECTS:layer_api>)
target_link_libraries(libsirnet PRIVATE sirnet_lib)
target_link_options(libsirnet PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/packaging/libsirnet.map)
if(NOT SIRNET_SANITIZE) # Clang leaves a sanitizer's runtime to the program
  target_link_options(libsirnet PRIVATE -Wl,--no-undefined)
endif()
target_include_directories(libsirnet INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
set_target_properties(libsirnet PROPERTIES OUTPUT_NAME sirnet EXPORT_NAME sirnet VERSION ${PROJECT_VERSION} SOVERSION 0
                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
add_dependencies(libsirnet sirnet-read-mat)

# The build folder is laid out like an installed tree, so that sirnet finds its other files the same way in both.
add_executable(sirnet-read-mat formats/mat/main.c)
target_link_libraries(sirnet-read-mat PRIVATE sirnet_lib PkgConfig::MATIO)
set_target_properties(sirnet-read-mat PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/sirnet)
