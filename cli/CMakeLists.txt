file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(foliot EXCLUDE_FROM_ALL ${sources})
target_link_libraries(foliot PRIVATE foliot_core foliot_cluster)
set_target_properties(foliot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
