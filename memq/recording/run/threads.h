// Threads, ended ones too.
#pragma once

#include "memq/arch/arch.h"
#include "memq/recording/arena/arena.h"

#define THREADS REGION(struct thread, REGION_THREADS)
#define THREAD_COUNT REGION_LENGTH(struct thread, REGION_THREADS)

enum { MAIN_THREAD = 1, THREAD_NAME_SIZE = 16 };

struct shadow_stack;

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
    uint64_t instructions;       // these three as far as they are charged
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
    struct shadow_stack *shadow_stack;   // while another thread runs
    uint64_t registers[REGISTER_COUNT];  // when it last left the program's code
    uint64_t address;                    // of its instruction then
    uint32_t pending_call;               // a location whose callee had no frame yet, or 0
    uint32_t syscall_function;           // that made the system call at which it stopped, if it did
    bool is_in_request;                  // it stopped in the function of memq.h that waits for the server
    uint64_t started_at, ended_at;
    bool has_ended;
    bool is_parents;  // it ended in a fork
    char name[THREAD_NAME_SIZE];
};
