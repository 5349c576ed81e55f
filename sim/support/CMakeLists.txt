find_package(yaml-cpp REQUIRED)
include(GNUInstallDirs)

warpsim_module(support PRIVATE yaml-cpp ${CMAKE_DL_LIBS})
target_compile_definitions(warpsim_support PRIVATE WARPSIM_CHECKOUT_DIR="${PROJECT_SOURCE_DIR}"
                                                   WARPSIM_INSTALLED_DATA_DIR="${CMAKE_INSTALL_FULL_DATADIR}/warpsim")
