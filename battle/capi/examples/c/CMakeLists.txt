cmake_minimum_required(VERSION 3.16)
project(embers LANGUAGES C)

add_subdirectory(../.. retick)

add_executable(embers embers.c)
target_link_libraries(embers PRIVATE retick::static retick::exact_floats)

add_executable(embers_shared embers.c)
target_link_libraries(embers_shared PRIVATE retick::shared retick::exact_floats)
