find_package(Threads REQUIRED)
warpsim_module(core PUBLIC warpsim_kernel warpsim_device warpsim_memory PRIVATE Threads::Threads)
warpsim_optimise(warpsim_core -ftree-vectorize)  # -O3 makes the issue loop larger and slower
