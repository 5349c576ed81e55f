// The functions that the driver gives device code: printf, assert, malloc and free.
#pragma once

#include "sass/listing.h"

namespace warpsim::sass {

/// Each is a SYSCALL, which is timed as a global atomic and so completes at a merge, a use of its result, and a return.
ListedCode system_call_code();

}  // namespace warpsim::sass
