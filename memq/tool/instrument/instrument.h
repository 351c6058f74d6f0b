// Instruments a superblock: counts its executions, advances the clock, and reports its accesses.
//
// It is cut into basic blocks at its exits, and each has one counter. That alone accounts for its
// instructions and for the accesses whose object is known now: those relative to the stack pointer, and those
// at constant addresses. Every other access calls a handler of record.h, once it has happened.
#pragma once

#include "memq/tool/valgrind/valgrind.h"

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

// Has all code translated again if it ought to be instrumented differently by now. For a system call's
// hooks, client requests and the end of a time slice, where that is safe.
void instrument_revise(void);
