// The running program as the tool sees it: its registers, the tool's own beside them, and its memory.
#pragma once

#include "memq/arch/guest.h"
#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// Words in the shadows of a thread's control registers, which translated code reaches in one instruction.
enum guest_slot {
    SLOT_CLOCK = GUEST_CONTROL,                      // NOW->clock, while the thread runs
    SLOT_PENDING_CALL = SLOT_CLOCK + 8,              // see calls.h
    SLOT_REQUEST = SLOT_PENDING_CALL + 8,            // the location of the system call or client request
    SLOT_KERNEL_ACCESS_SITE = SLOT_REQUEST + 8,      // that system call's for reads; the next is for writes
    SLOT_OBSERVED_SP = SLOT_KERNEL_ACCESS_SITE + 8,  // see observer.h
    SLOT_FIRST_SPARE = GUEST_STATE_SIZE + GUEST_CONTROL,  // six, for the analysis that shadows registers
};

uint64_t guest_slot(ThreadId tid, enum guest_slot slot);
void guest_set_slot(ThreadId tid, enum guest_slot slot, uint64_t value);

// A word of the registers themselves.
uint64_t guest_register(ThreadId tid, int offset);
void guest_set_register(ThreadId tid, int offset, uint64_t value);

// Of the running thread, at a function's entry.
uint64_t guest_argument(unsigned index);
void guest_set_argument(unsigned index, uint64_t value);

// Where libc keeps the thread's descriptor, just above its thread-local variables.
uint64_t guest_thread_pointer(ThreadId tid);

// Copies the thread's registers into the running thread's record.
void guest_publish_registers(ThreadId tid);

// The thread stands at its system call or client request, though its instruction pointer is past that.
void guest_note_request(ThreadId tid);

// The unused slots of a frame keep what dead frames left there, so a pointer that `main` lost would live on
// in the frames of `exit`, and hide the leak. The last scan therefore sees the thread as it called `exit`.
// Clearing the slots instead would change what a program with a dangling pointer to a local does.
void guest_note_exit_call(void);
void guest_note_syscall(ThreadId tid, UInt number);

bool guest_can_access(uint64_t address, uint64_t size, UInt protection);

// A function that is replaced or observed has written these bytes of a block.
void guest_note_written(uint64_t address, uint64_t size);

// Stores a result on behalf of a function that is replaced. False if the memory cannot be written.
bool guest_store(uint64_t address, const void *bytes, size_t size);

// Whether the program has memory there for a block of its own allocator's.
bool guest_can_hold_block(uint64_t address, uint64_t size);

// The length of the text at `address`, as far as it can be read, and at most `limit`.
size_t guest_text_length(uint64_t address, size_t limit);
