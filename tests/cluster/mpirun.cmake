# mpirun_test(NAME ARGUMENT...): a test that is mpirun with these arguments, on this machine alone.
# A failed assertion aborts, since the other ranks would wait for that one. Open MPI leaks.
function(mpirun_test name)
  if(NOT TARGET foliot-mpi)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} --mca pml ob1 --mca btl self,vader
                                --mca oob_tcp_if_include lo ${ARGN})
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 CMOCKA_TEST_ABORT=1
                  LSAN_OPTIONS=detect_leaks=0)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 RUN_SERIAL TRUE ENVIRONMENT "${environment}")
endfunction()

foreach(ranks 1 2 3 8)
  mpirun_test(cluster.ranks.${ranks} --oversubscribe -n ${ranks} $<TARGET_FILE:cluster.ranks> ${ranks})
endforeach()

set(binding $<TARGET_FILE:cluster.binding>)
mpirun_test(cluster.binding.1 -n 1 ${binding})
mpirun_test(cluster.binding.3 --oversubscribe -n 3 ${binding})
mpirun_test(cluster.binding.core --bind-to core -n 1 ${binding} kept)
mpirun_test(cluster.binding.slot --map-by slot:PE=1 -n 1 ${binding} kept)
