# The package has nothing to compile. This link makes PYTHONPATH=build/python work.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sirnet ${CMAKE_CURRENT_BINARY_DIR}/sirnet SYMBOLIC)
