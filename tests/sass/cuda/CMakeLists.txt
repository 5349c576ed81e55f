# Tests of code that nvcc really emits. They need the toolkit, but no GPU.
if(NOT WARPSIM_TEST_NVCC OR NOT WARPSIM_TEST_NVDISASM)
  return()
endif()

warpsim_tests(sass_cuda warpsim_sass warpsim_binary warpsim_device)
execute_process(COMMAND ${WARPSIM_TEST_NVCC} --version OUTPUT_VARIABLE version)
string(REGEX MATCH "V([0-9.]+)" version "${version}")
target_compile_definitions(sass_cuda_tests PRIVATE CUBIN_DIR="${CMAKE_CURRENT_BINARY_DIR}"
                                                   NVCC_VERSION="${CMAKE_MATCH_1}")

function(add_cubin source variant)
  set(cubin ${source}_${variant}.cubin)
  add_custom_command(
    OUTPUT ${cubin}
    COMMAND ${WARPSIM_TEST_NVCC} -std=c++17 -cubin -w ${ARGN} -MD -MF ${cubin}.d
            ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cu -o ${cubin}
    DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${cubin}.d)
  target_sources(sass_cuda_tests PRIVATE ${cubin})
endfunction()

foreach(architecture 75 80 89 90)
  add_cubin(probes sm_${architecture} -arch=sm_${architecture})
endforeach()
foreach(architecture 75 86 90)
  add_cubin(programs sm_${architecture} -arch=sm_${architecture} -lineinfo)
endforeach()
add_cubin(programs debug -arch=sm_90 -G)

add_test(NAME sass_cuda.portable_lane_loops COMMAND sass_cuda_tests --gtest_filter=*Probes*sm_90)
set_tests_properties(sass_cuda.portable_lane_loops PROPERTIES ENVIRONMENT WARPSIM_NO_AVX2=1)
