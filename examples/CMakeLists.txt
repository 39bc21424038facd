add_executable(example_saxpy saxpy.cpp)
kernsmith_configure(example_saxpy)
target_link_libraries(example_saxpy PRIVATE kernsmith::core)

add_executable(example_scatter scatter.cpp)
kernsmith_configure(example_scatter)
target_link_libraries(example_scatter PRIVATE kernsmith::solvers)

add_executable(example_spiking spiking.cpp)
kernsmith_configure(example_spiking)
target_link_libraries(example_spiking PRIVATE kernsmith::solvers)
