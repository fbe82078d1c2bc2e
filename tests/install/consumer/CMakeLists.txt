# A user's project, which tests/install/run builds against an installed Baton.
cmake_minimum_required(VERSION 3.16)
project(Consumer C)

find_package(Baton 0.1 REQUIRED)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE Baton::cl_ext_sched)
