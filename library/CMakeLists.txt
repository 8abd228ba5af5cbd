file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(libfoliot SHARED ${sources})
target_link_libraries(libfoliot PRIVATE foliot_core)
target_link_options(libfoliot PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(libfoliot INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(libfoliot PROPERTIES OUTPUT_NAME foliot EXPORT_NAME foliot
                      PUBLIC_HEADER foliot.h VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/foliot)
install(TARGETS libfoliot EXPORT foliot)
install(EXPORT foliot FILE foliot-config.cmake NAMESPACE foliot:: DESTINATION ${package_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(foliot-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/foliot-config-version.cmake DESTINATION ${package_folder})

# Its paths start from the file itself, so they hold under any prefix.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(foliot.pc.in foliot.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/foliot.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
