warpsim_module(memory PUBLIC warpsim_kernel)
