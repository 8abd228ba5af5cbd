install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/docs
        DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
# Debian looks for the licence under this name.
install(FILES ../LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The manual links to the header where it lies in the sources.
install(FILES ../library/foliot.h DESTINATION ${CMAKE_INSTALL_DOCDIR}/library)
install(FILES completion.bash RENAME foliot
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

find_program(HELP2MAN help2man)
if(HELP2MAN)
  set(pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
  add_custom_command(OUTPUT ${pages}/foliot.1
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-man-pages $<TARGET_FILE:foliot> ${pages}
                             ${CMAKE_INSTALL_DOCDIR}/docs
                     DEPENDS foliot write-man-pages VERBATIM)
  add_custom_target(man_pages ALL DEPENDS ${pages}/foliot.1)
  install(DIRECTORY ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR})
else()
  message(NOTICE "help2man was not found, so no man pages will be installed.")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The foliot project")
set(CPACK_PACKAGE_DESCRIPTION
    "It checks UPPAAL and TChecker models and PLC programs on threads and MPI ranks,
determinizes timed automata, and generates conformance tests and tests for C.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, openmpi-bin, clang-14, libclang-rt-14-dev, libcmocka-dev")
include(CPack)
