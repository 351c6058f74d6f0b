#include "memq/tool/traces/writes.h"

#include "memq/process/host.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/traces/write/traces.h"
#include "memq/tool/process/interrupts.h"
#include "memq/tool/traces/targets.h"
#include "memq/tool/traces/watchpoints.h"
#include "memq/tool/valgrind/guest.h"

// The traced bytes that a write may change, and what lies between them, as they were before it.
struct copy {
    struct span span;
    uint8_t *bytes;
    uint64_t capacity;
    struct copy *next;
};

struct writer {
    const struct copy *copies;
    uint64_t instruction;
    uint32_t function;
};

uint64_t writes_store_is_traced, writes_pause_is_due;

static struct copy store_copy, **buffer_copies;  // the second by ThreadId
static struct span store;
static uint32_t pausing_trace;

static void widen(uint32_t trace, uint64_t address, void *context) {
    struct span *span = context;
    *span = (struct span){min_u64(span->start, address),
                          max_u64(span->end, address + TRACING->traces[trace].size)};
}

hot_inline struct span traced_span(uint64_t address, uint64_t size) {
    struct span span = {UINT64_MAX, 0};
    targets_visit(address, address + size, widen, &span);
    return span;
}

static void take_copy(struct copy *copy, struct span span) {
    uint64_t size = span.end - span.start;
    copy->span = guest_can_access(span.start, size, VKI_PROT_READ) ? span : (struct span){0};
    if (!copy->span.end) return;
    if (size > copy->capacity) copy->bytes = VG_(realloc)("memq.traces", copy->bytes, copy->capacity = size);
    arch_copy(copy->bytes, (const void *)span.start, size);
}

static const uint8_t *old_bytes(const struct copy *copy, uint64_t address, uint64_t size) {
    while (copy && (address < copy->span.start || address + size > copy->span.end)) copy = copy->next;
    return copy ? copy->bytes + (address - copy->span.start) : NULL;
}

// A child that borrows its parent's arena must not write to it. Code that sets a bit-field also stores its
// neighbours as they were.
static void record(uint32_t id, uint64_t address, void *context) {
    const struct writer *writer = context;
    if (host_is_spawning()) return;
    host_become_independent();
    const struct trace *trace = &TRACING->traces[id];
    const uint8_t *old = old_bytes(writer->copies, address, trace->size), *new = (const uint8_t *)address;
    if (!old && !guest_can_access(address, trace->size, VKI_PROT_READ)) return;
    if (trace->bit_size && old && traces_integer(trace, old) == traces_integer(trace, new)) return;
    const struct object *object = address_map_innermost(address);
    struct traced_write write = {
        .at = NOW->clock,
        .address = address,
        .object_id = object ? object->id : 0,
        .trace = id,
        .thread_id = NOW->thread,
        .stack = calls_backtrace(code_location(writer->instruction, writer->function, false)),
        .pid = RUN->pid,
    };
    traces_add_write(write, old, new);
    if (trace->pauses) writes_pause_is_due = true, pausing_trace = id;
}

void writes_before_store(uint64_t address, uint64_t size) {
    struct span span = traced_span(address, size);
    writes_store_is_traced = span.end;
    if (likely(!span.end)) return;
    store = (struct span){address, address + size};
    take_copy(&store_copy, span);
}

// The flag is still set if an earlier store was traced but did not happen.
void writes_after_store(uint64_t address, uint64_t instruction, uint64_t function, uint64_t clock) {
    writes_store_is_traced = false;
    if (address != store.start) return;
    NOW->clock = clock;
    targets_visit(store.start, store.end, record, &(struct writer){&store_copy, instruction, function});
}

void writes_before_buffer(ThreadId tid, uint64_t address, uint64_t size) {
    struct span span = traced_span(address, min_u64(size, ~address));
    if (!span.end) return;
    if (!buffer_copies) buffer_copies = host_allocate(VG_N_THREADS * sizeof(void *));
    struct copy *copy = host_allocate(sizeof *copy);
    take_copy(copy, span);
    copy->next = buffer_copies[tid];
    buffer_copies[tid] = copy;
}

void writes_after_buffer(ThreadId tid, uint64_t address, uint64_t size) {
    if (!CALLS->running || !CALLS->top->edge) return;
    struct writer writer = {buffer_copies ? buffer_copies[tid] : NULL, THREADS[NOW->thread].address,
                            CALLS->top->edge->callee - FUNCTIONS};
    targets_visit(address, address + size, record, &writer);
    watchpoints_check(address, size, WRITE);
}

void writes_forget_buffers(ThreadId tid) {
    for (struct copy *copy; buffer_copies && (copy = buffer_copies[tid]); host_free(copy)) {
        buffer_copies[tid] = copy->next;
        host_free(copy->bytes);
    }
}

bool writes_store_for_program(uint64_t address, const void *bytes, size_t size) {
    writes_before_store(address, size);
    if (!guest_store(address, bytes, size)) return false;
    const struct function *function = CALLS->top->edge ? CALLS->top->edge->callee : NULL;
    if (writes_store_is_traced && function)
        writes_after_store(address, function->address, function - FUNCTIONS, NOW->clock);
    watchpoints_check(address, size, WRITE);
    return true;
}

void writes_pause(uint64_t clock) {
    writes_pause_is_due = false;
    NOW->clock = clock;
    guest_publish_registers(VG_(get_running_tid)());
    char *where = host_format("after a write to %s", TRACING->traces[pausing_trace].target);
    gate_pause(where);
    host_free(where);
}
