# tests/binary looks for the tools.
if(NOT WARPSIM_TEST_NVCC OR NOT WARPSIM_TEST_NVDISASM)
  return()
endif()

find_package(nlohmann_json REQUIRED)
warpsim_tests(runtime nlohmann_json::nlohmann_json warpsim_support)
add_dependencies(runtime_tests warpsim warpsim_cudart)

# Each program is compiled once, then linked both with the default static runtime and with the shared one.
foreach(name api libraries)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.cu)
  add_custom_command(
    OUTPUT ${name}_static ${name}_shared
    COMMAND ${WARPSIM_TEST_NVCC} -std=c++17 -gencode=arch=compute_90,code=sm_90 -c ${source} -o ${name}.o
    COMMAND ${WARPSIM_TEST_NVCC} --no-device-link ${name}.o -o ${name}_static
    COMMAND ${WARPSIM_TEST_NVCC} --no-device-link -cudart shared ${name}.o -o ${name}_shared
    DEPENDS ${source} programs/checks.cuh
    VERBATIM)
  target_sources(runtime_tests PRIVATE ${name}_static)
endforeach()
