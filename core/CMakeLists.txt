pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^cover/")
include(report/page/embed.cmake)
add_library(foliot_core STATIC ${sources} ${page_source})
target_link_libraries(foliot_core PUBLIC foliot_cluster PkgConfig::GLIB PkgConfig::EXPAT PkgConfig::GMP
                      PkgConfig::JANSSON PkgConfig::SQLITE PkgConfig::YAML m)

if(FOLIOT_COVER)
  add_subdirectory(cover)
endif()
