warpsim_tests(binary warpsim_binary)

find_program(WARPSIM_TEST_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
find_program(WARPSIM_TEST_NVDISASM nvdisasm HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT WARPSIM_TEST_NVCC OR NOT WARPSIM_TEST_NVDISASM)
  set_source_files_properties(toolchain_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
