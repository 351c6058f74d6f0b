// The tool's part in following an interpreter; memq/interpreters has what is particular to each.
#pragma once

#include "memq/recording/link.h"
#include "memq/tool/valgrind/valgrind.h"

// A module has been mapped, which may hold an interpreter, or the stubs for one.
void interpreter_add_module(uint32_t id, const struct link_module *layout);

// The interpreter is about to store a 1 at `address`, from `location`. If that begins a new object in the
// block of a dead one, the block is recorded as freed, and as allocated by a call from there. An interpreter
// that was told to use malloc has only its true calls recorded, as under any other heap profiler.
void interpreter_before_store(uint64_t address, uint32_t location, uint64_t clock);

// A call of mmap has just succeeded. If it was for the interpreter's pool, it is made to fail.
void interpreter_after_mmap(ThreadId tid, uint64_t start, uint64_t size);
