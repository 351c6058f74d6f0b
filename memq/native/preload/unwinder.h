// Finds a thread's call stack from .eh_frame, with libgcc's unwinder.
//
// That takes a microsecond a frame. But nearly every frame has a simple rule: it lies at a fixed distance
// from the stack or frame pointer. So libgcc is asked once for each return address, and the rule is cached.
// It walks a stack itself only if some frame has no simple rule, as that of a signal's handler has not.
#pragma once

#include "memq/native/preload/entry.h"

// Makes sure that the collector has the call's stack, and returns its position in the ring's cache.
uint16_t unwinder_send_stack(const struct call *call);

// Code has been unloaded, and other code may come to its addresses.
void unwinder_forget(void);

// Puts the program's registers into the ring, as they were when it called into the library at `caller`. If
// `outermost` is the entry of a function on the stack, then as they were at the call of that.
void unwinder_publish_registers(struct arch_frame caller, uint64_t outermost);
