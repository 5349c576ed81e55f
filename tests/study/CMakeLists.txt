find_package(nlohmann_json REQUIRED)
warpsim_tests(study warpsim_study nlohmann_json::nlohmann_json)
target_compile_definitions(study_tests PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>")
add_dependencies(study_tests warpsim)
