find_package(CLI11 REQUIRED)

# A library, so that the tests can evaluate many formulas in one process.
file(GLOB formula_sources CONFIGURE_DEPENDS formula/*.cpp)
add_library(kernsmith_evaluator OBJECT ${formula_sources})
kernsmith_configure(kernsmith_evaluator)
target_include_directories(kernsmith_evaluator PUBLIC ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kernsmith_evaluator PUBLIC kernsmith::core fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS *.cpp scatter/*.cpp)
# It only parses the command line, and CLI11 is slow to optimize.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
kernsmith_add_program(kernsmith_cli ${sources})
set_target_properties(kernsmith_cli PROPERTIES OUTPUT_NAME kernsmith INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
target_link_libraries(kernsmith_cli PRIVATE kernsmith::solvers kernsmith_evaluator CLI11::CLI11 nlohmann_json::nlohmann_json)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  install(TARGETS kernsmith_cli)
endif()
