find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kernsmith_add_program(kernsmith_cli ${sources})
set_target_properties(kernsmith_cli PROPERTIES OUTPUT_NAME kernsmith INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
target_link_libraries(kernsmith_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS kernsmith_cli)
endif()
