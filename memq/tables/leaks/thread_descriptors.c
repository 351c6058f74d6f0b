#include "memq/tables/leaks/thread_descriptors.h"

#include "memq/tables/leaks/program_memory.h"

// The start of glibc's struct pthread.
struct pthread_start {
    uint64_t header[THREAD_HEADER_WORDS];
    uint64_t list[2];
    int32_t tid;         // 0 once the thread has ended, and -1 once it has been joined
    uint64_t rest[160];  // One of these is the descriptor's own address if the thread is detached.
};

struct dtv_entry {
    uint64_t variables;  // in the first entry, the number of modules
    uint64_t heap_block;
};

enum { DTV_HEADER_ENTRIES = 2, MAX_MODULES = 1 << 16 };

static bool read_whole(uint64_t address, void *buffer, size_t size) {
    return program_memory_read(address, buffer, size) == size;
}

static bool awaits_join(const struct pthread_start *start) {
    for (size_t i = 0; i < COUNT_OF(start->rest); i++)
        if (start->rest[i] == start->header[THREAD_SELF_WORD]) return false;
    return start->tid == 0;
}

bool thread_descriptor_read(const struct thread *thread, struct thread_descriptor *descriptor) {
    struct pthread_start start;
    struct dtv_entry first;
    if (!read_whole(thread->thread_pointer, &start, sizeof start) ||
        start.header[THREAD_SELF_WORD] != thread->thread_pointer ||
        start.header[THREAD_SELF_AGAIN_WORD] != start.header[THREAD_SELF_WORD] ||
        !read_whole(start.header[THREAD_DTV_WORD] - sizeof first, &first, sizeof first))
        return false;
    *descriptor = (struct thread_descriptor){
        .is_in_use = !thread->has_ended || (!thread->is_parents && awaits_join(&start)),
        .dtv = start.header[THREAD_DTV_WORD] - sizeof first,
        .tls_count = min_u64(first.variables, MAX_MODULES),
    };
    return true;
}

uint64_t thread_descriptor_tls_block(const struct thread_descriptor *descriptor, uint64_t index) {
    struct dtv_entry entry;
    uint64_t address = descriptor->dtv + (DTV_HEADER_ENTRIES + index) * sizeof entry;
    return read_whole(address, &entry, sizeof entry) ? entry.heap_block : 0;
}
