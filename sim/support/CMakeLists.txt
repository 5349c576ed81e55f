warpsim_module(support)
