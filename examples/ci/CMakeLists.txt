# cmake -B build -DCMAKE_BUILD_TYPE=Debug -DMEMQ=ON && cmake --build build && ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.20)
project(orders C)
enable_testing()

option(MEMQ "Run the tests under memq" OFF)
if(MEMQ)
  set(TEST_WRAPPER "${PROJECT_SOURCE_DIR}/under-memq")
endif()

add_executable(orders orders.c)
add_test(NAME orders COMMAND ${TEST_WRAPPER} $<TARGET_FILE:orders>)
set_tests_properties(orders PROPERTIES ENVIRONMENT "MEMQ_RULES=no_leaks peak_budget max_bytes=100000")
