warpsim_tests(core warpsim_core)
