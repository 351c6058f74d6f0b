// What the leak scan needs of glibc's descriptor of a thread. When a thread has been joined, glibc keeps its
// descriptor and its stack for the next one, with whatever they pointed to.
#pragma once

#include "memq/recording/run/threads.h"

struct thread_descriptor {
    bool is_in_use;  // The thread runs, or has yet to be joined.
    uint64_t dtv;    // the start of the vector of its modules' thread-local blocks, which glibc points into
    uint64_t tls_count;
};

// False if the thread has none, or its memory has been put to another use.
bool thread_descriptor_read(const struct thread *thread, struct thread_descriptor *descriptor);

// For a module that was loaded late, the heap block with the thread's variables; else 0.
uint64_t thread_descriptor_tls_block(const struct thread_descriptor *descriptor, uint64_t index);
