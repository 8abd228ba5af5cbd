find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(foliot_parallel STATIC ${sources})
target_link_libraries(foliot_parallel PUBLIC foliot_dbm PRIVATE OpenMP::OpenMP_C PkgConfig::HWLOC
                      PkgConfig::ZSTD)
