// The code by which a translation meets Valgrind's dispatcher. Valgrind patches some of it, so it has to have
// the very form that VEX gives it.
#pragma once

#include "memq/arch/amd64/codegen/operands.h"

// Starts a translation: counts down the time slice, and leaves for the scheduler at its end.
void dispatch_emit_entry(const struct emitter *emitter);

// Whatever the exit's condition. It takes less than 128 bytes.
void dispatch_emit_exit(const struct emitter *emitter, const struct op *exit);
