pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# foliot_tests(FOLDER LIBRARY...): each FOLDER/test_NAME.c is the test FOLDER.NAME, linked with
# the folder's other sources and the libraries.
function(foliot_tests folder)
  file(GLOB programs CONFIGURE_DEPENDS ${folder}/test_*.c)
  file(GLOB support CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER support EXCLUDE REGEX "/test_[^/]*$")
  set(libraries ${ARGN} PkgConfig::CMOCKA)
  if(support)
    add_library(${folder}_support STATIC ${support})
    target_link_libraries(${folder}_support PUBLIC ${libraries})
    set(libraries ${folder}_support)
  endif()
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    string(REGEX REPLACE "^test_" "${folder}." name ${name})
    add_executable(${name} ${program})
    target_link_libraries(${name} PRIVATE ${libraries})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  endforeach()
endfunction()

foliot_tests(dbm foliot_dbm)
target_link_options(dbm.faults PRIVATE LINKER:--wrap=aligned_alloc)

foliot_tests(parallel foliot_parallel dbm_support)

foliot_tests(cluster foliot_cluster parallel_support)
include(cluster/mpirun.cmake)

foliot_tests(eval foliot_core)

foliot_tests(oracle foliot_core)
# Thousands of saves would mostly wait for a disk.
add_test(NAME oracle.resumed COMMAND oracle.random)
set_tests_properties(oracle.resumed PROPERTIES TIMEOUT 600
                     ENVIRONMENT "FOLIOT_ORACLE_RESUME=1;FOLIOT_ORACLE_MODELS=2;TMPDIR=/dev/shm")

foliot_tests(lang foliot_core)

foliot_tests(check foliot_core lang_support)

foliot_tests(campaign foliot_core)

foliot_tests(cli foliot_core)
target_compile_definitions(cli_support PRIVATE FOLIOT_FOLDER="$<TARGET_FILE_DIR:foliot>")
add_dependencies(cli_support foliot)
# Oversubscribed ranks crawl beside a busy process.
set_tests_properties(cli.mpirun cli.campaign cli.checkpoint cli.kills cli.docs PROPERTIES RUN_SERIAL TRUE)

if(FOLIOT_SANITIZE)
  target_compile_definitions(parallel.machine PRIVATE SANITIZED)
  target_compile_definitions(cli.limits PRIVATE SANITIZED)
  target_compile_definitions(cli.reductions PRIVATE SANITIZED)
endif()

add_subdirectory(bench)

foliot_tests(trace foliot_core lang_support oracle_support)

foliot_tests(ctl trace_support)

foliot_tests(reduce trace_support)

foliot_tests(semantics reduce_support)

foliot_tests(game foliot_core lang_support)
mpirun_test(game.shared.2 --oversubscribe -n 2 $<TARGET_FILE:game.shared>)

foliot_tests(plc foliot_core)

if(TARGET foliot-cover)
  foliot_tests(cover foliot_cover cli_support)
  if(FOLIOT_SANITIZE)
    target_compile_definitions(cover.command PRIVATE SANITIZED)
  endif()
  add_executable(cover_calibrate cover/calibration/calibrate.c)
  target_link_libraries(cover_calibrate PRIVATE foliot_cover)
endif()

foliot_tests(testgen foliot_core)

foliot_tests(fuzz cli_support PkgConfig::ZSTD)
add_library(fuzz_driver OBJECT fuzz/driver/fuzzer.c)
target_link_libraries(fuzz_driver PUBLIC foliot_cli fuzz_support)
if(FOLIOT_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_driver -fsanitize=fuzzer)
endif()

foliot_tests(library libfoliot cli_support)
add_executable(example_verify ../examples/library/verify.c)
target_link_libraries(example_verify PRIVATE libfoliot)
add_executable(example_coffee ../examples/coffee/machine.c)
