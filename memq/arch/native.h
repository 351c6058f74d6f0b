// What the native recorder must know of the processor that it runs on. native_frames.h gives all of these:
//
//   struct arch_frame        where a function will go on: `ip`, and `sp` and `fp` as they will be then
//   ARCH_CALLER()            that of the caller of the function in which it stands
//   DWARF_SP, DWARF_FP       DWARF's numbers for the stack and frame pointers,
//   DWARF_RETURN_ADDRESS     and for the return address; DWARF_FRAME_REGISTERS is how many libgcc has
//   DWARF_NUMBERS            DWARF's number for each of REGISTER_NAMES
//   arch_ticks(is_ordered)   the cycle counter; if ordered, it is read after all earlier loads
//   ARCH_TICKS_CLOCKSOURCE   Linux lists this clock source only while all processors' counters agree
//   arch_fills_got_entry(t)  whether a relocation of type t puts a function's address into a GOT entry
//   arch_traced_registers()  the registers of a thread that ptrace has stopped, and its thread pointer
//   arch_restart_call()      makes that thread repeat a system call that failed because it was stopped
#pragma once

#include "native_frames.h"
