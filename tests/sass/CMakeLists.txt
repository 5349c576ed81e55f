warpsim_tests(sass warpsim_sass warpsim_device)
add_subdirectory(cuda)
