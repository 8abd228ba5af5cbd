file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(foliot_cli STATIC ${sources})
target_link_libraries(foliot_cli PUBLIC foliot_core)

add_executable(foliot main.c)
target_link_libraries(foliot PRIVATE foliot_cli)
# A sanitizer's own memory would count against the limit.
string(COMPARE NOTEQUAL "${FOLIOT_SANITIZE}" "" is_sanitized)
target_compile_definitions(foliot PRIVATE FOLIOT_IS_SANITIZED=${is_sanitized})
set_target_properties(foliot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS foliot)
if(TARGET foliot-cover)
  add_dependencies(foliot foliot-cover)
endif()

# These are not installed, since they would hide the real programs.
foreach(peer verifyta tck-reach)
  file(CREATE_LINK foliot ${PROJECT_BINARY_DIR}/${peer} SYMBOLIC)
endforeach()
