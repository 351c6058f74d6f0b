// Records the writes to traced bytes. Their old values are copied before each write, and compared with memory
// after it. Everything here runs inside the gate.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// For translated code, around a store. The first sets `writes_store_is_traced` if the second has work to do.
extern uint64_t writes_store_is_traced;
void writes_before_store(uint64_t address, uint64_t size);
void writes_after_store(uint64_t address, uint64_t instruction, uint64_t function, uint64_t clock);

// For what Linux or Valgrind writes for a thread: a buffer that it may write, and then the bytes that it has
// written. The copies last until writes_forget_buffers.
void writes_before_buffer(ThreadId tid, uint64_t address, uint64_t size);
void writes_after_buffer(ThreadId tid, uint64_t address, uint64_t size);
void writes_forget_buffers(ThreadId tid);

// guest_store for the running thread, between such calls.
bool writes_store_for_program(uint64_t address, const void *bytes, size_t size);

// For translated code, before an instruction: whether a write has asked for a pause, and that pause.
extern uint64_t writes_pause_is_due;
void writes_pause(uint64_t clock);
