warpsim_module(memory PUBLIC warpsim_kernel)
warpsim_optimise(warpsim_memory -O3)
