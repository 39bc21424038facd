# Compiles the sources of each folder of a target in groups, which read their headers and instantiate their templates
# once. The groups are small, since a change to one file compiles its whole group. A file with options of its own stays
# alone. The groups' names are the same in any checkout, so the tests of installation can reuse their objects.
function(kernsmith_group_sources target)
  set(most 8)
  get_target_property(sources ${target} SOURCES)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  list(LENGTH sources count)
  if(NOT KERNSMITH_UNITY OR count LESS 2)
    return()
  endif()
  set(folders "")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(APPEND folders ${folder})
    list(APPEND in_${folder} ${source})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder ${folders})
    list(LENGTH in_${folder} count)
    set(index 0)
    foreach(source ${in_${folder}})
      math(EXPR part "${index} * ((${count} + ${most} - 1) / ${most}) / ${count}")
      math(EXPR index "${index} + 1")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${part})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# The language level, warnings, sanitizers and groups of every target in the project.
function(kernsmith_configure target)
  kernsmith_group_sources(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ 12 reports overlaps that cannot happen in std::string concatenation.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(KERNSMITH_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(KERNSMITH_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${KERNSMITH_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
    target_link_options(${target} PRIVATE -fsanitize=${KERNSMITH_SANITIZE})
  endif()
  if(KERNSMITH_FUZZ)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  endif()
endfunction()

# A program of this project, which may also include the private headers under src/.
function(kernsmith_add_program target)
  add_executable(${target} ${ARGN})
  kernsmith_configure(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE kernsmith::core fmt::fmt)
endfunction()

# One of the project's shared libraries, kernsmith::NAME, from the sources that follow. FUNCTION lists its device code,
# the EMBEDDED files under src/: text that is compiled when a kernel is.
function(kernsmith_add_library name function embedded)
  set(target kernsmith_${name})
  set(root ${PROJECT_SOURCE_DIR}/src)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  list(TRANSFORM embedded PREPEND ${root}/ OUTPUT_VARIABLE inputs)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DFILES=${embedded}" -DFUNCTION=${function} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  add_library(${target} SHARED ${ARGN} ${output})
  add_library(kernsmith::${name} ALIAS ${target})
  kernsmith_configure(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${root})
  # Most of a file's compile time goes to these. `make lint` does without them, and so notices a folder that lacks one.
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <complex> <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <unordered_map>
    <unordered_set> <variant> <vector> <fmt/core.h>)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
  target_link_libraries(${target} PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
endfunction()
