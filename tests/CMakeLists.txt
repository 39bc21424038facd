find_package(GTest REQUIRED)

# The readers of files and texts, for the fuzzer and for the unit tests.
file(GLOB reader_sources CONFIGURE_DEPENDS fuzz/*readers.cpp)
add_library(fuzzed_readers OBJECT ${reader_sources})
kernsmith_configure(fuzzed_readers)
target_compile_options(fuzzed_readers PRIVATE -O0)
target_compile_definitions(fuzzed_readers PRIVATE KERNSMITH_ROOT="${PROJECT_SOURCE_DIR}"
  $<$<BOOL:${LIBZIP_INCLUDE_DIR}>:KERNSMITH_HAS_LIBZIP>)
target_include_directories(fuzzed_readers PUBLIC ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzzed_readers PUBLIC kernsmith::solvers fmt::fmt)
if(KERNSMITH_FUZZ)
  kernsmith_add_program(fuzz_readers fuzz/main.cpp)
  target_link_libraries(fuzz_readers PRIVATE fuzzed_readers -fsanitize=fuzzer)
endif()

# Tests that need no device.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
kernsmith_add_program(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE fuzzed_readers GTest::gmock GTest::gtest_main)

# Tests that run once on each device.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.cpp)
kernsmith_add_program(device_tests ${device_sources})
target_link_libraries(device_tests PRIVATE kernsmith::solvers GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})

# Tests are quick without optimization, and take a third of the time to compile.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_options(device_tests PRIVATE -O0)
target_precompile_headers(device_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <complex> <random>)

# Small programs that the Python tests drive: tools/NAME.cpp becomes bin/test_NAME.
file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.cpp)
foreach(source ${tool_sources})
  cmake_path(GET source STEM name)
  kernsmith_add_program(test_${name} ${source})
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE nlohmann_json::nlohmann_json)
endforeach()

target_link_libraries(test_evaluate PRIVATE kernsmith_evaluator)

# The frozen programs of each release, which see the public headers alone.
file(GLOB releases CONFIGURE_DEPENDS compat/*/main.cpp)
foreach(main ${releases})
  cmake_path(GET main PARENT_PATH folder)
  cmake_path(GET folder FILENAME release)
  file(GLOB sources ${folder}/*.cpp)
  add_executable(compat_${release} ${sources})
  kernsmith_configure(compat_${release})
  target_compile_options(compat_${release} PRIVATE -O0)
  target_link_libraries(compat_${release} PRIVATE kernsmith::solvers)
endforeach()

add_library(test_plugin MODULE libraries/plugin.cpp)
kernsmith_configure(test_plugin)
target_link_libraries(test_plugin PRIVATE kernsmith::core)
target_compile_definitions(test_lifetime PRIVATE KERNSMITH_TEST_PLUGIN="$<TARGET_FILE:test_plugin>")
target_link_libraries(test_lifetime PRIVATE ${CMAKE_DL_LIBS})

add_library(test_nvtx_tool MODULE libraries/nvtx_tool.cpp)

add_library(test_old_driver MODULE libraries/old_driver.cpp libraries/old_driver_defaults.cpp)
# It declares the other file's functions with other types. With a flag of its own, lint does not join the two.
set_source_files_properties(libraries/old_driver_defaults.cpp PROPERTIES COMPILE_DEFINITIONS KERNSMITH_ALONE)
target_compile_features(test_old_driver PRIVATE cxx_std_20)
target_include_directories(test_old_driver PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(test_old_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/old_driver)

# Each suite is a process for each back end, on a cache of the build's own. The second run of the programs' suite finds
# that cache warm, and must see the same results and errors.
set(environment
  KERNSMITH_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver-leaks.txt:print_suppressions=0
  TSAN_OPTIONS=ignore_noninstrumented_modules=1
  ASAN_OPTIONS=protect_shadow_gap=0:allocator_may_return_null=1)
function(add_suite name program filter)
  add_test(NAME ${name} COMMAND ${program} --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()
add_suite(unit unit_tests *)
add_suite(any_device device_tests -*/*)
foreach(backend cuda opencl cpu)
  add_suite(${backend} device_tests */${backend}*)
  add_suite(${backend}_warm device_tests Programs.*/${backend}*)
  set_tests_properties(${backend}_warm PROPERTIES DEPENDS ${backend})
  set_tests_properties(${backend} ${backend}_warm PROPERTIES SKIP_REGULAR_EXPRESSION "no ${backend}: ")
endforeach()
add_suite(gpu_forms device_tests Snippets.Reduction*:Snippets.Scan*:Stencils.*:Ragged.*:SpikingNetworks.*)
set_property(TEST gpu_forms APPEND PROPERTY ENVIRONMENT KERNSMITH_TEST_GPU_FORMS=1
  POCL_WORK_GROUP_SPECIALIZATION=0 POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
set(solver_suites Equations Imaging Neighbors Numerics Scattering Spiking)
list(JOIN solver_suites ".*/cpu:" solver_filter)
add_suite(checked_solvers device_tests ${solver_filter}.*/cpu)
set_property(TEST checked_solvers APPEND PROPERTY ENVIRONMENT KERNSMITH_TEST_GPU_FORMS=1 KERNSMITH_TEST_CHECK=1)
