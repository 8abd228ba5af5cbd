cmake_minimum_required(VERSION 3.18)
project(foliot VERSION 0.1.0 LANGUAGES C)

option(FOLIOT_WERROR "Treat compiler warnings as errors" OFF)
option(FOLIOT_TESTS "Build the tests" ON)
set(FOLIOT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects make the program and the shared library, which exports only what it marks.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

include(GNUInstallDirs)
# Where programs look for the MPI module.
set(CMAKE_BUILD_RPATH $ORIGIN ${PROJECT_BINARY_DIR})
file(RELATIVE_PATH from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH $ORIGIN/${from_programs})

add_compile_definitions(_GNU_SOURCE FOLIOT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2)
include_directories(${PROJECT_SOURCE_DIR})
if(FOLIOT_WERROR)
  add_compile_options(-Werror)
endif()
if(FOLIOT_SANITIZE)
  add_compile_options(-fsanitize=${FOLIOT_SANITIZE} -fno-sanitize-recover=all -UNDEBUG
                      -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${FOLIOT_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)

add_subdirectory(dbm)
add_subdirectory(parallel)
add_subdirectory(cluster)
add_subdirectory(core)
add_subdirectory(cli)
add_subdirectory(bench)
if(FOLIOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
