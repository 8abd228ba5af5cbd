# The companion program behind `foliot cover`. The rest of foliot builds without it.
find_program(LLVM_CONFIG NAMES llvm-config-14 llvm-config)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_program(COVER_CLANG clang PATHS ${llvm}/bin NO_DEFAULT_PATH)
  find_path(COVER_LLVM_HEADERS llvm-c/Transforms/PassBuilder.h PATHS ${llvm}/include NO_DEFAULT_PATH)
  find_path(COVER_CLANG_HEADERS clang-c/Index.h PATHS ${llvm}/include NO_DEFAULT_PATH)
  find_library(COVER_LLVM LLVM PATHS ${llvm}/lib NO_DEFAULT_PATH)
  find_library(COVER_LIBCLANG clang PATHS ${llvm}/lib NO_DEFAULT_PATH)
endif()
pkg_check_modules(Z3 QUIET IMPORTED_TARGET z3)
pkg_check_modules(COVER_CMOCKA QUIET cmocka)
if(NOT (COVER_CLANG AND COVER_LLVM_HEADERS AND COVER_CLANG_HEADERS AND COVER_LLVM AND COVER_LIBCLANG
        AND Z3_FOUND AND COVER_CMOCKA_FOUND))
  message(WARNING "`foliot cover` is left out: it needs clang, llvm-dev, libclang-dev, "
                  "libclang-rt-dev, libz3-dev and libcmocka-dev")
  return()
endif()
execute_process(COMMAND ${COVER_CLANG} --print-runtime-dir OUTPUT_VARIABLE clang_runtime
                OUTPUT_STRIP_TRAILING_WHITESPACE)

execute_process(COMMAND ${COVER_CLANG} --print-prog-name=ld OUTPUT_VARIABLE clang_linker
                OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${COVER_CLANG} --print-libgcc-file-name OUTPUT_VARIABLE clang_builtins
                OUTPUT_STRIP_TRAILING_WHITESPACE)

# The companion carries the models, which are linked with the user's code, and the runner of tests.
file(GLOB models CONFIGURE_DEPENDS runtime/models/*.c)
foreach(model ${models})
  get_filename_component(name ${model} NAME_WE)
  list(APPEND model_bitcode ${name}.bc)
  add_custom_command(
    OUTPUT ${name}.bc DEPENDS ${model} runtime/models/model.h
    COMMAND ${COVER_CLANG} -O0 -Xclang -disable-O0-optnone -D__NO_CTYPE -fno-discard-value-names
            -I${PROJECT_SOURCE_DIR} -emit-llvm -c ${model} -o ${name}.bc)
endforeach()
# Without module flags, the models also link with code that has others, as from -fshort-wchar.
add_custom_command(
  OUTPUT libc.bc DEPENDS ${model_bitcode} VERBATIM
  COMMAND ${llvm}/bin/llvm-link ${model_bitcode} -S -o libc.ll
  COMMAND sed -i "/^!llvm.module.flags/d" libc.ll
  COMMAND ${llvm}/bin/llvm-as libc.ll -o libc.bc)
add_custom_command(
  OUTPUT runner DEPENDS runtime/runner.c runtime/ending.h
  COMMAND ${COVER_CLANG} -O1 -fsanitize=address -shared-libasan -rpath ${clang_runtime} -rdynamic
          -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/runtime/runner.c -o runner
          -Wl,--no-as-needed -lm)
# Never built: it tells linters how to read these files.
add_library(foliot_cover_runtime OBJECT EXCLUDE_FROM_ALL ${models} runtime/runner.c
            ${PROJECT_SOURCE_DIR}/examples/charger.c)
set_source_files_properties(library.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libc.bc)
set_source_files_properties(native.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/runner)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources main.c)
add_library(foliot_cover STATIC ${sources})
target_include_directories(foliot_cover SYSTEM PUBLIC ${llvm}/include)
target_compile_definitions(foliot_cover PRIVATE FOLIOT_CLANG="${COVER_CLANG}"
                           FOLIOT_LINKER="${clang_linker}" FOLIOT_BUILTINS="${clang_builtins}"
                           FOLIOT_EMBEDDED_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(foliot_cover PUBLIC foliot_core ${COVER_LLVM} ${COVER_LIBCLANG} PkgConfig::Z3
                      ${CMAKE_DL_LIBS})

add_executable(foliot-cover main.c)
target_link_libraries(foliot-cover PRIVATE foliot_cover)
set_target_properties(foliot-cover PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS foliot-cover)
