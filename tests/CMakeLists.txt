find_package(GTest REQUIRED)

# Tests that need no device.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
kernsmith_add_program(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE GTest::gtest_main)

# Tests that run once on each device.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.cpp)
kernsmith_add_program(device_tests ${device_sources})
target_link_libraries(device_tests PRIVATE GTest::gmock GTest::gtest_main)

# Tests are quick without optimization, and take a third of the time to compile.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_options(device_tests PRIVATE -O0)

# Small programs that the Python tests drive: tools/NAME.cpp becomes bin/test_NAME.
file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.cpp)
foreach(source ${tool_sources})
  cmake_path(GET source STEM name)
  kernsmith_add_program(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE nlohmann_json::nlohmann_json)
endforeach()
