add_subdirectory(cudart)
add_subdirectory(server)
