find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kernsmith_add_program(kernsmith_bench ${sources})
target_include_directories(kernsmith_bench SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(kernsmith_bench PRIVATE KERNSMITH_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(kernsmith_bench PRIVATE kernsmith::solvers nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)

# The baseline gets every advantage: -ffast-math is what lets g++ call the vector math library.
set(best_flags -O3 -march=native -ffast-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND best_flags -mprefer-vector-width=512)
endif()
set_source_files_properties(loops.cpp PROPERTIES COMPILE_OPTIONS "${best_flags}")
