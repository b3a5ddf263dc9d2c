cmake_minimum_required(VERSION 3.16)
project(delve LANGUAGES C CXX)

option(DELVE_SHARED "Link Retick's shared library" OFF)
find_package(retick REQUIRED)
find_package(SDL2 2.0.18 REQUIRED)

add_executable(delve main.cpp field.cpp hud.cpp)
target_compile_features(delve PRIVATE cxx_std_17)
# SDL2test has a small font, so the sample needs no files.
target_link_libraries(delve PRIVATE $<IF:$<BOOL:${DELVE_SHARED}>,retick::shared,retick::static>
    $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> SDL2::SDL2test SDL2::SDL2)
