warpsim_tests(device warpsim_device)

# The toolkit's own occupancy calculator is a header that needs no GPU.
find_path(WARPSIM_CUDA_OCCUPANCY_DIR cuda_occupancy.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
          PATH_SUFFIXES include)
if(WARPSIM_CUDA_OCCUPANCY_DIR)
  target_include_directories(device_tests SYSTEM PRIVATE ${WARPSIM_CUDA_OCCUPANCY_DIR})
endif()
