# A project of its own: cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_KUMIKO_IS_INSTALLED
cmake_minimum_required(VERSION 3.25)
project(Benches CXX)

if(NOT TARGET Kumiko::testbench)
  find_package(Kumiko 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)
add_compile_definitions(HERE="${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(latch_test latch_test.cpp)
target_link_libraries(latch_test PRIVATE Kumiko::testbench GTest::gtest_main)

add_executable(platform platform.cpp)
target_link_libraries(platform PRIVATE Kumiko::testbench)
