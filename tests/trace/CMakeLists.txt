warpsim_tests(trace warpsim_trace)
add_subdirectory(stored)
