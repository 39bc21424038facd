find_package(PNG REQUIRED)
find_path(LIBMD_INCLUDE_DIR sha2.h REQUIRED)
find_library(LIBMD_LIBRARY md REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(BOOST_CONTEXT_INCLUDE_DIR boost/context/detail/fcontext.hpp REQUIRED)
find_library(BOOST_CONTEXT_LIBRARY boost_context REQUIRED)
find_path(LIBZIP_INCLUDE_DIR zip.h)
find_library(LIBZIP_LIBRARY zip)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE others tune/worker/main.cpp solvers/*.cpp)
list(REMOVE_ITEM sources ${others})
file(GLOB_RECURSE embedded RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.h *.cu)
list(FILTER embedded EXCLUDE REGEX "^solvers/")
set_source_files_properties(backend/cpu/fibers.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all
  SKIP_PRECOMPILE_HEADERS ON)

kernsmith_add_library(core core_files "${embedded}" ${sources})
target_include_directories(kernsmith_core SYSTEM PRIVATE
  ${LIBMD_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR} ${BOOST_CONTEXT_INCLUDE_DIR})
target_compile_definitions(kernsmith_core PRIVATE KERNSMITH_VERSION="${PROJECT_VERSION}")
# The library's threads and signal handlers outlive a dlclose of whatever loaded it.
target_link_options(kernsmith_core PRIVATE LINKER:-z,nodelete)
target_link_libraries(kernsmith_core PRIVATE
  PNG::PNG Threads::Threads ${LIBMD_LIBRARY} ${BOOST_CONTEXT_LIBRARY} ${CMAKE_DL_LIBS})

# The tuner looks for its worker beside the library.
add_executable(kernsmith_worker tune/worker/main.cpp)
kernsmith_configure(kernsmith_worker)
target_link_libraries(kernsmith_worker PRIVATE ${CMAKE_DL_LIBS})
get_target_property(library_folder kernsmith_core LIBRARY_OUTPUT_DIRECTORY)
if(NOT library_folder)
  set(library_folder ${CMAKE_CURRENT_BINARY_DIR})
endif()
set_target_properties(kernsmith_worker PROPERTIES OUTPUT_NAME kernsmith-worker RUNTIME_OUTPUT_DIRECTORY ${library_folder})
add_dependencies(kernsmith_core kernsmith_worker)

if(LIBZIP_INCLUDE_DIR AND LIBZIP_LIBRARY)
  target_compile_definitions(kernsmith_core PRIVATE KERNSMITH_HAS_LIBZIP)
  target_include_directories(kernsmith_core SYSTEM PRIVATE ${LIBZIP_INCLUDE_DIR})
  target_link_libraries(kernsmith_core PRIVATE ${LIBZIP_LIBRARY})
else()
  message(STATUS "libzip was not found: .npz files are switched off")
endif()
