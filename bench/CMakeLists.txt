add_executable(bench_kernels kernels.c)
target_link_libraries(bench_kernels PRIVATE foliot_dbm m)

add_executable(bench_game game.c)
target_link_libraries(bench_game PRIVATE foliot_core)

# Its specifications and implementations are those of the tests.
file(GLOB mocks CONFIGURE_DEPENDS ../tests/testgen/*.c)
list(FILTER mocks EXCLUDE REGEX "/test_[^/]*$")
add_executable(bench_conformance conformance.c ${mocks})
target_link_libraries(bench_conformance PRIVATE foliot_core)
