find_package(nlohmann_json REQUIRED)
warpsim_tests(cli warpsim_cli warpsim_support nlohmann_json::nlohmann_json)
add_dependencies(cli_tests warpsim)
