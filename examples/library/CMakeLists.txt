cmake_minimum_required(VERSION 3.18)
project(verify LANGUAGES C)

find_package(foliot REQUIRED)
add_executable(verify verify.c)
target_link_libraries(verify PRIVATE foliot::foliot)
