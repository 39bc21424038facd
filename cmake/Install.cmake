include(CMakePackageConfigHelpers)

# The libraries are shared and their headers need only the standard library, so the package has no dependencies to find.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kernsmith)
install(TARGETS kernsmith_core EXPORT kernsmith)
if(TARGET kernsmith_solvers)
  install(TARGETS kernsmith_solvers EXPORT kernsmith)
endif()
install(TARGETS kernsmith_worker DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/kernsmith TYPE INCLUDE)
install(EXPORT kernsmith NAMESPACE kernsmith:: FILE kernsmithConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/kernsmithConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kernsmithConfigVersion.cmake DESTINATION ${package_dir})
