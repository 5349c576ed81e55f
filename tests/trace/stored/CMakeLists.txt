find_package(PkgConfig REQUIRED)
pkg_check_modules(LZMA REQUIRED IMPORTED_TARGET liblzma)
warpsim_tests(stored warpsim_trace warpsim_core warpsim_report PkgConfig::LZMA)
