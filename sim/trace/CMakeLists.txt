find_package(PkgConfig REQUIRED)
pkg_check_modules(LZMA REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
warpsim_module(trace PUBLIC warpsim_kernel PRIVATE PkgConfig::LZMA PkgConfig::ZSTD)
