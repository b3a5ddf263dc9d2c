# The names that cargo gives the libraries, and what Rust's standard library needs of the system.
if(MSVC)
    set(RETICK_STATIC_FILE retick_capi.lib)
    set(RETICK_IMPORT_FILE retick_capi.dll.lib)
else()
    set(RETICK_STATIC_FILE libretick_capi.a)
    set(RETICK_IMPORT_FILE libretick_capi.dll.a)
endif()
if(WIN32)
    set(RETICK_SHARED_FILE retick_capi.dll)
    set(RETICK_SYSTEM_LIBRARIES advapi32 bcrypt dbghelp ntdll userenv ws2_32)
else()
    set(RETICK_SHARED_FILE "libretick_capi${CMAKE_SHARED_LIBRARY_SUFFIX}")
    set(RETICK_SYSTEM_LIBRARIES ${CMAKE_DL_LIBS} m)
endif()

# Defines the targets. A further argument, GLOBAL, makes them visible in every folder.
function(retick_import include_dir library_dir shared_dir)
    if(TARGET retick::static)
        return()
    endif()
    add_library(retick::static STATIC IMPORTED ${ARGN})
    set_target_properties(retick::static PROPERTIES IMPORTED_LOCATION "${library_dir}/${RETICK_STATIC_FILE}")
    target_link_libraries(retick::static INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${RETICK_SYSTEM_LIBRARIES})

    add_library(retick::shared SHARED IMPORTED ${ARGN})
    set_target_properties(retick::shared PROPERTIES
        IMPORTED_LOCATION "${shared_dir}/${RETICK_SHARED_FILE}" IMPORTED_NO_SONAME ON)
    if(WIN32)
        set_target_properties(retick::shared PROPERTIES IMPORTED_IMPLIB "${library_dir}/${RETICK_IMPORT_FILE}")
    endif()

    foreach(library retick::static retick::shared)
        target_include_directories(${library} INTERFACE "${include_dir}")
    endforeach()

    # Link retick::exact_floats to the targets that hold callbacks, so that their arithmetic gives the
    # same bits on every platform and at every level of optimisation.
    add_library(retick::exact_floats INTERFACE IMPORTED ${ARGN})
    if(MSVC)
        target_compile_options(retick::exact_floats INTERFACE /fp:strict)
    else()
        target_compile_options(retick::exact_floats INTERFACE -fno-fast-math -ffp-contract=off)
    endif()
endfunction()
