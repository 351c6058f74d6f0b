// Threads, ended ones too. Valgrind runs one at a time, so one of them is always the running one.
#ifndef MEMQ_PROFILE_THREADS_H
#define MEMQ_PROFILE_THREADS_H

#include "memq/profile/calls.h"

#define THREADS REGION(struct thread, REGION_THREADS)
#define THREAD_COUNT REGION_LENGTH(struct thread, REGION_THREADS)

enum { MAIN_THREAD = 1, THREAD_NAME_SIZE = 16 };

// Where a thread stood when it last left the program's code, for the leak scan.
enum { REGISTER_COUNT = 16, REGISTER_SP = 4, STACK_RED_ZONE = 128 };
#define REGISTER_NAMES                                                                                       \
    {                                                                                                        \
        "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13",      \
            "r14", "r15"                                                                                     \
    }

// What one thread got through one allocator function.
struct allocator_use {
    struct allocator_use *next;
    uint64_t allocs, allocated_bytes;
    uint32_t location;
};

struct thread {
    uint64_t allocs, allocated_bytes, freed_bytes;
    uint64_t latest_object_id;
    uint32_t latest_slot;
    struct allocator_use *allocators;
    uint64_t instructions;       // these three as far as they are settled
    struct counts counts;        // all its accesses
    struct counts stack_counts;  // those relative to the stack pointer
    uint64_t peak_stack_bytes;
    uint32_t peak_stack;
    uint32_t stack_slot;
    uint64_t stack_start, stack_end;
    uint64_t stack_mapping_id;  // of the mapping in which that lies
    uint64_t block_end;         // of libc's block, with its thread-local variables and descriptor; or 0
    uint64_t thread_pointer;    // to that descriptor
    uint64_t stack_bytes;       // in use when it last stopped
    struct context *context;    // while another thread runs
    uint64_t registers[REGISTER_COUNT];
    uint32_t syscall_function;  // that made the system call at which it stopped, if it did
    bool is_in_request;         // it stopped in the function of memq.h that waits for the server
    uint64_t started_at, ended_at;
    bool has_ended;
    bool is_parents;  // it ended in a fork
    char name[THREAD_NAME_SIZE];
};

struct threads {
    uint32_t running;
    uint64_t stack_bytes;  // of all live threads
};

void threads_init(void);

// Adds a thread, which has no stack until it starts.
uint32_t threads_create(void);

// The running thread starts with `sp`, in a stack that reaches down to `stack_start`. Unless that is known,
// it is taken to fill the object that holds it.
void threads_start(uint64_t sp, uint64_t stack_start, uint64_t stack_end, bool is_start_known);

void threads_switch(uint32_t id);
void threads_end(uint32_t id);

// The running thread left the program's code with the `registers` in its record.
void threads_note_stop(void);

void threads_note_stack_depth(uint64_t bytes);
void threads_note_allocator(struct thread *thread, uint32_t site, uint64_t size);

#endif
