# Gives a CMake project the targets retick::static, retick::shared and retick::exact_floats. Build the
# library first, with `cargo build --release -p retick-capi`. Then either add_subdirectory() this
# folder, or configure and install it, for find_package(retick) and pkg-config.
cmake_minimum_required(VERSION 3.16)
project(retick VERSION 0.1.0 LANGUAGES C)

set(RETICK_LIBRARY_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../target/release"
    CACHE PATH "Where cargo put the retick_capi libraries")
include("${CMAKE_CURRENT_SOURCE_DIR}/cmake/retick-targets.cmake")
if(NOT EXISTS "${RETICK_LIBRARY_DIR}/${RETICK_STATIC_FILE}")
    message(FATAL_ERROR "${RETICK_LIBRARY_DIR}/${RETICK_STATIC_FILE} is missing. "
        "Run `cargo build --release -p retick-capi`, or set RETICK_LIBRARY_DIR.")
endif()
find_package(Threads REQUIRED)
retick_import("${CMAKE_CURRENT_SOURCE_DIR}/include" "${RETICK_LIBRARY_DIR}" "${RETICK_LIBRARY_DIR}" GLOBAL)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/retick")
if(WIN32)
    set(RETICK_SHARED_DIR "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${RETICK_LIBRARY_DIR}/${RETICK_IMPORT_FILE}" TYPE LIB)
else()
    set(RETICK_SHARED_DIR "${CMAKE_INSTALL_LIBDIR}")
endif()
install(FILES include/retick.h TYPE INCLUDE)
install(FILES "${RETICK_LIBRARY_DIR}/${RETICK_STATIC_FILE}" TYPE LIB)
install(PROGRAMS "${RETICK_LIBRARY_DIR}/${RETICK_SHARED_FILE}" DESTINATION "${RETICK_SHARED_DIR}")
install(FILES LICENSE-APACHE LICENSE-MIT TYPE DOC)

configure_package_config_file(cmake/retick-config.cmake.in retick-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR RETICK_SHARED_DIR)
# The ABI only grows.
write_basic_package_version_file(retick-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/retick-targets.cmake
    "${CMAKE_CURRENT_BINARY_DIR}/retick-config.cmake"
    "${CMAKE_CURRENT_BINARY_DIR}/retick-config-version.cmake"
    DESTINATION "${package_dir}")

# The file finds the headers from its own place, so the installed tree can be moved.
file(RELATIVE_PATH RETICK_PC_INCLUDE_DIR "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM RETICK_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE flags)
list(JOIN flags " " RETICK_PC_LIBRARIES)
configure_file(cmake/retick.pc.in retick.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/retick.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
