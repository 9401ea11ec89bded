# What `cmake --install` puts where, and the two Debian packages that CPack makes of it.
# The folders are fixed, since sirnet finds its other files from its own place.
install(TARGETS sirnet-node DESTINATION bin COMPONENT node)
install(TARGETS sirnet DESTINATION bin COMPONENT coordinator)
install(TARGETS sirnet-read-mat DESTINATION libexec/sirnet COMPONENT coordinator)
install(DIRECTORY include/ DESTINATION include COMPONENT coordinator)
install(DIRECTORY examples DESTINATION share/sirnet COMPONENT coordinator PATTERN __pycache__ EXCLUDE PATTERN runs EXCLUDE)
install(FILES docs/scenario.schema.json proto/live.proto proto/plan.proto proto/sirnet.proto DESTINATION share/sirnet COMPONENT coordinator)
install(DIRECTORY docs DESTINATION share/doc/sirnet COMPONENT coordinator PATTERN *.json EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/sirnet COMPONENT coordinator OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/sirnet RENAME copyright COMPONENT coordinator)
install(FILES LICENSE DESTINATION share/doc/sirnet-node RENAME copyright COMPONENT node)
install(FILES packaging/sirnet.bash DESTINATION share/bash-completion/completions RENAME sirnet COMPONENT coordinator)

# The man pages come from the programs' own --help, so they cannot go stale.
function(sirnet_install_man program component)
  set(pages ${CMAKE_BINARY_DIR}/man/${program})
  install(CODE "execute_process(COMMAND \"${PROJECT_SOURCE_DIR}/packaging/make-man\" \"$<TARGET_FILE:${program}>\"
                                        ${PROJECT_VERSION} \"${pages}\" COMMAND_ERROR_IS_FATAL ANY)"
          COMPONENT ${component})
  install(DIRECTORY ${pages}/ DESTINATION share/man/man1 COMPONENT ${component})
endfunction()
sirnet_install_man(sirnet coordinator)
sirnet_install_man(sirnet-node node)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sirnet developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "distributed power-control network simulator")
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_COORDINATOR_PACKAGE_NAME sirnet)
set(CPACK_DEBIAN_COORDINATOR_PACKAGE_DEPENDS "sirnet-node (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_COORDINATOR_PACKAGE_SUGGESTS "bash-completion, openssh-client")
set(CPACK_DEBIAN_COORDINATOR_DESCRIPTION "Runs, sweeps and reports on networks of mobiles or neurons
under message delay, loss and asynchrony.")
set(CPACK_DEBIAN_NODE_PACKAGE_NAME sirnet-node)
set(CPACK_DEBIAN_NODE_DESCRIPTION "The node program alone: all that a host needs to take part in a run.")
include(CPack)
