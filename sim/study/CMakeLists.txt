find_package(nlohmann_json REQUIRED)
warpsim_module(study PUBLIC warpsim_core PRIVATE nlohmann_json::nlohmann_json)
