warpsim_tests(trace warpsim_trace)
