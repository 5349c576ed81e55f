warpsim_tests(device warpsim_device)
