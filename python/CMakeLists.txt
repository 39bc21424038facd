find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED)

# The package as it is imported from a build folder: links to its Python half, beside the compiled one.
set(package ${PROJECT_BINARY_DIR}/python/kernsmith)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kernsmith kernsmith/*)
list(REMOVE_ITEM entries __pycache__)
file(MAKE_DIRECTORY ${package})
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kernsmith/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(kernsmith_python NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${sources})
kernsmith_configure(kernsmith_python)
set_target_properties(kernsmith_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib")
target_include_directories(kernsmith_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_precompile_headers(kernsmith_python PRIVATE native/calls.hpp)
target_link_libraries(kernsmith_python PRIVATE kernsmith::solvers fmt::fmt)

# A sanitized module loads only into an interpreter that has the sanitizer preloaded.
if(NOT KERNSMITH_SANITIZE)
  nanobind_add_stub(kernsmith_stubs MODULE kernsmith._core OUTPUT ${package}/_core.pyi
    PYTHON_PATH ${PROJECT_BINARY_DIR}/python PATTERN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/stub-patterns.txt
    DEPENDS kernsmith_python stub-patterns.txt)
endif()

if(SKBUILD)
  install(TARGETS kernsmith_python DESTINATION kernsmith)
  install(FILES ${package}/_core.pyi DESTINATION kernsmith)
  install(TARGETS kernsmith_core kernsmith_solvers kernsmith_worker DESTINATION kernsmith/lib
    LIBRARY DESTINATION kernsmith/lib NAMELINK_SKIP)
  set_target_properties(kernsmith_cli PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS kernsmith_cli DESTINATION kernsmith/lib)
  install(FILES kernsmith_command.py DESTINATION .)
endif()
