// Kernels' names as profilers, tracers and compilers spell them.
#pragma once

#include <string>
#include <string_view>

namespace warpsim {

/// "scale(float*, int)" for its mangled symbol, and any other name as it is.
std::string demangled_kernel(const std::string& name);

/// "scale<4>" for "void ops::scale<(int)4>(float*, int)", and for its mangled symbol.
std::string plain_kernel_name(std::string_view name);

}  // namespace warpsim
