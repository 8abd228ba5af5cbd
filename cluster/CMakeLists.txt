add_library(foliot_cluster STATIC cluster.c frame.c relay.c relayed.c)
target_compile_definitions(foliot_cluster PRIVATE MPI_MODULE="libfoliot-mpi.so")
target_link_libraries(foliot_cluster PUBLIC foliot_parallel PRIVATE ${CMAKE_DL_LIBS})
# A sanitizer calls dlopen itself, and then only the old kind of search path counts.
target_link_options(foliot_cluster INTERFACE LINKER:--disable-new-dtags)

find_package(MPI COMPONENTS C)
if(NOT MPI_FOUND)
  message(NOTICE "Open MPI was not found, so this foliot will not run under mpirun or srun.")
  return()
endif()

add_library(foliot-mpi MODULE mpi/job.c mpi/post.c mpi/transport.c)
target_link_libraries(foliot-mpi PRIVATE MPI::MPI_C)
set_target_properties(foliot-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS foliot-mpi DESTINATION ${CMAKE_INSTALL_LIBDIR})
add_dependencies(foliot_cluster foliot-mpi)
