# The peers are built only when bench/run asks for them, and with every liberty that makes them faster.
pkg_check_modules(ZMQ REQUIRED IMPORTED_TARGET libzmq)
pkg_check_modules(OPEN_MPI QUIET IMPORTED_TARGET ompi-c)
find_package(OpenMP QUIET COMPONENTS C)

function(peer name library)
  add_executable(${name} ${name}.c)
  target_compile_options(${name} PRIVATE -O3 -march=native -ffast-math -ffp-contract=fast)
  target_link_libraries(${name} PRIVATE ${library} m)
endfunction()

peer(zmq_floor PkgConfig::ZMQ)
if(OpenMP_C_FOUND AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  peer(tuned_study OpenMP::OpenMP_C)
  target_compile_options(tuned_study PRIVATE -mprefer-vector-width=512) # as sirnet uses AVX-512 too
endif()
if(OPEN_MPI_FOUND)
  peer(mpi_rounds PkgConfig::OPEN_MPI)
endif()
