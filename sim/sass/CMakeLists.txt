warpsim_module(sass PUBLIC warpsim_kernel)
