// An import reads, compiles and runs a module through thousands of different stacks of the interpreter's own
// code, and each chain of imports would have them all again. So the stack of a block that is allocated during
// an import is abridged. It has no frame of the importer, and of the interpreter's native calls only those
// that other code made.
#pragma once

#include <stdint.h>

// As calls_backtrace, but 0 unless this is such an allocation.
uint32_t imports_backtrace(uint32_t innermost);
