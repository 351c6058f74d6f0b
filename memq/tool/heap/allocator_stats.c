#include "memq/tool/heap/allocator_stats.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/run/threads.h"
#include "memq/tool/heap/allocator.h"
#include "memq/tool/traces/writes.h"
#include "memq/tool/valgrind/guest.h"

// The fields of struct mallinfo, and how many there are.
enum { ARENA_FIELD, HBLKS = 3, HBLKHD, UORDBLKS = 7, MALLINFO_FIELDS = 10 };

// On average, what glibc adds to a block.
enum { CHUNK_OVERHEAD = 16 };

static uint64_t answer_mallinfo(const struct allocator_call *call) {
    struct amount mapped = call->vendor == VENDOR_RUNTIME ? HEAP->large : (struct amount){0};
    uint64_t wide[MALLINFO_FIELDS] = {[HBLKS] = mapped.objects};
    wide[HBLKHD] = round_up(mapped.bytes + mapped.objects * CHUNK_OVERHEAD, VKI_PAGE_SIZE);
    wide[ARENA_FIELD] = wide[UORDBLKS] =
        HEAP->live_bytes - mapped.bytes + (HEAP->allocs - HEAP->frees - mapped.objects) * CHUNK_OVERHEAD;
    uint32_t narrow[MALLINFO_FIELDS];
    for (int i = 0; i < MALLINFO_FIELDS; i++) narrow[i] = wide[i];
    bool is_stored = call->function->operation == OP_MALLINFO2
                         ? writes_store_for_program(call->result, wide, sizeof wide)
                         : writes_store_for_program(call->result, narrow, sizeof narrow);
    return is_stored ? call->result : ALLOCATOR_DECLINED;
}

static bool is_named(const struct allocator_call *call, const char *name) {
    return call->size == VG_(strlen)(name) + 1 &&
           !VG_(memcmp)((const void *)call->text, name, call->size - 1);
}

static bool find_figure(const struct allocator_call *call, uint64_t *figure) {
    const struct thread *thread = &THREADS[NOW->thread];
    uint64_t pages = round_up(HEAP->live_bytes, VKI_PAGE_SIZE);
    const struct {
        const char *name;
        uint64_t value;
    } figures[] = {
        {"stats.allocated", HEAP->live_bytes},
        {"stats.active", pages},
        {"stats.resident", pages},
        {"stats.mapped", pages},
        {"thread.allocated", thread->allocated_bytes},
        {"thread.deallocated", thread->freed_bytes},
        {"generic.current_allocated_bytes", HEAP->live_bytes},
        {"generic.heap_size", pages},
        {"generic.total_physical_bytes", pages},
    };
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        if (is_named(call, figures[i].name)) return *figure = figures[i].value, true;
    return false;
}

uint64_t allocator_stats_answer(const struct allocator_call *call) {
    enum allocator_operation operation = call->function->operation;
    if (operation == OP_MALLINFO || operation == OP_MALLINFO2) return answer_mallinfo(call);
    uint64_t figure;
    if (!find_figure(call, &figure) || !writes_store_for_program(call->result, &figure, sizeof figure))
        return ALLOCATOR_DECLINED;
    return operation == OP_PROPERTY;  // It returns true, and mallctl 0.
}
