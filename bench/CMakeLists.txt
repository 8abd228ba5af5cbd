add_executable(bench_kernels kernels.c)
target_link_libraries(bench_kernels PRIVATE foliot_dbm m)

add_executable(bench_game game.c)
target_link_libraries(bench_game PRIVATE foliot_core)
