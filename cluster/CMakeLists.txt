find_package(MPI REQUIRED COMPONENTS C)

add_library(foliot_cluster STATIC cluster.c mpi_transport.c post.c)
target_link_libraries(foliot_cluster PUBLIC foliot_parallel PRIVATE MPI::MPI_C)
