// What memq must know of the processor. The headers of this folder are the interface, and the subfolder that
// the build chooses implements them. This one gives the constants of its ABI:
//
//   REGISTER_COUNT, REGISTER_NAMES  the general registers, which may hold pointers
//   REGISTER_SP                     the stack pointer's place among them
//   PRESERVED_REGISTERS             a bit for each that keeps its value across a call
//   STACK_RED_ZONE                  the bytes below the stack pointer that a function may use
//   RETURN_ADDRESS_BYTES            what a call pushes
//   BINDER_ARGUMENT_BYTES           what a PLT stub pushes for the dynamic linker
//   USER_ADDRESS_LIMIT              above all of a program's addresses
//   THREAD_*                        glibc's descriptor of a thread, at the thread pointer
//   RETURN_INSTRUCTION              in assembly
#pragma once

#include "processor.h"
