// The preloaded library: a return instruction under the name of each allocator function. A call that memq
// replaces is sent here, and the tool does its work on the way in. The names are local, so nothing links to
// them.
#include "memq/arch/arch.h"
#include "memq/recording/code/allocator_functions.h"

#define STUB(symbol, operation, arguments, traits)                                                           \
    ".type " #symbol ", @function\n" #symbol ": .cfi_startproc\n" RETURN_INSTRUCTION                         \
    "\n.cfi_endproc\n.size " #symbol ", . - " #symbol "\n"

__asm__(".text\n" ALLOCATOR_FUNCTIONS(STUB));
