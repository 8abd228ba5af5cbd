# The system's Python is the one that has the system's matplotlib.
find_program(FOLIOT_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(name models process harness)
  add_test(NAME bench.${name} COMMAND ${FOLIOT_PYTHON} -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(bench.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "FOLIOT=$<TARGET_FILE:foliot>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endforeach()
