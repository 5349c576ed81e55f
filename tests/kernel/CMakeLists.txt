warpsim_tests(kernel warpsim_trace)
