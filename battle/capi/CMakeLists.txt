# Gives a CMake project the targets retick::static and retick::shared. Build the library first, with
# `cargo build --release -p retick-capi`, and then add_subdirectory() this folder.
cmake_minimum_required(VERSION 3.16)
project(retick LANGUAGES C)

set(RETICK_LIBRARY_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../target/release"
    CACHE PATH "Where cargo put the retick_capi libraries")
set(static "${RETICK_LIBRARY_DIR}/${CMAKE_STATIC_LIBRARY_PREFIX}retick_capi${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${RETICK_LIBRARY_DIR}/${CMAKE_SHARED_LIBRARY_PREFIX}retick_capi${CMAKE_SHARED_LIBRARY_SUFFIX}")
if(NOT EXISTS "${static}")
    message(FATAL_ERROR
        "${static} is missing. Run `cargo build --release -p retick-capi`, or set RETICK_LIBRARY_DIR.")
endif()

find_package(Threads REQUIRED)

add_library(retick::static STATIC IMPORTED GLOBAL)
set_target_properties(retick::static PROPERTIES IMPORTED_LOCATION "${static}")
add_library(retick::shared SHARED IMPORTED GLOBAL)
set_target_properties(retick::shared PROPERTIES IMPORTED_LOCATION "${shared}" IMPORTED_NO_SONAME ON)

# What Rust's standard library needs of the system.
if(WIN32)
    target_link_libraries(retick::static INTERFACE bcrypt dbghelp ntdll userenv ws2_32)
    set_target_properties(retick::shared PROPERTIES IMPORTED_IMPLIB "${shared}.lib")
else()
    target_link_libraries(retick::static INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()

foreach(library retick::static retick::shared)
    target_include_directories(${library} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
endforeach()

# Link retick::exact_floats to the targets that hold callbacks, so that their arithmetic gives the
# same bits on every platform and at every level of optimisation.
add_library(retick::exact_floats INTERFACE IMPORTED GLOBAL)
if(MSVC)
    target_compile_options(retick::exact_floats INTERFACE /fp:strict)
else()
    target_compile_options(retick::exact_floats INTERFACE -fno-fast-math -ffp-contract=off)
endif()
