// Tells apart the lines from which one function calls another, in a way that survives moving them.
//
// Calls are found by their opcodes alone, with no decoding. A byte that only looks like one does no harm
// unless its made-up target is also that of a real call.
#include "memq/symbols/binary_private.h"

enum { CALL = 0xe8, JUMP = 0xe9, INDIRECT = 0xff, CALL_BY_SLOT = 0x15, JUMP_BY_SLOT = 0x25 };
enum { MAX_RANGE_SIZE = 64 << 20 };

struct call {
    uint64_t target;   // or the slot that holds it
    uint64_t inlined;  // stands for the names of its source frames
    uint64_t order;    // in the source
    uint64_t address;
    uint32_t size;
};

struct calls {
    ARRAY(struct call) all;
};

static int compare_calls(const void *left, const void *right) {
    const struct call *a = left, *b = right;
    if (a->target != b->target) return compare_numbers(a->target, b->target);
    return a->inlined != b->inlined ? compare_numbers(a->inlined, b->inlined)
                                    : compare_numbers(a->order, b->order);
}

static uint32_t call_size(const uint8_t *code) {
    if (*code == CALL || *code == JUMP) return 1 + sizeof(int32_t);
    return *code == INDIRECT && (code[1] == CALL_BY_SLOT || code[1] == JUMP_BY_SLOT) ? 2 + sizeof(int32_t)
                                                                                     : 0;
}

static bool find_calls(const struct binary *binary, const struct binary_range *range, struct calls *calls) {
    size_t size = range->end - range->start;
    if (size > MAX_RANGE_SIZE) return true;
    uint8_t *code = malloc(size);
    bool succeeded = code != NULL;
    size = code ? binary_read(binary, range->start, code, size) : 0;
    for (size_t i = 0; succeeded && i + sizeof(int32_t) < size; i++) {
        struct call call = {.address = range->start + i, .size = call_size(code + i)};
        if (!call.size || i + call.size > size) continue;
        int32_t distance;
        memcpy(&distance, code + i + call.size - sizeof distance, sizeof distance);
        call.target = call.address + call.size + distance;
        bool stays = call.target > range->start && call.target < range->end;
        succeeded = stays || ARRAY_PUSH(&calls->all, call);
    }
    free(code);
    return succeeded;
}

// Without debug info, the order in the code has to do.
static bool place_in_source(struct binary *binary, struct call *call) {
    const struct binary_frame *frames;
    size_t count = binary_frames(binary, call->address, &frames);
    if (!count) return false;
    call->order = frames[count - 1].line ? (uint64_t)frames[count - 1].line << 32 : call->address;
    for (size_t i = 0; i < count - 1; i++) {
        call->inlined = call->inlined * 1000003 + (uintptr_t)frames[i].function;
        call->order += frames[i].line;
    }
    return true;
}

// `calls` have one target.
static bool rank_calls(struct binary *binary, struct call *calls, size_t count, struct call_ranks *ranks) {
    for (size_t i = 0; i < count; i++)
        if (!place_in_source(binary, &calls[i])) return false;
    array_sort(calls, count, sizeof *calls, compare_calls);
    uint32_t rank = 0;
    for (const struct call *call = calls + 1; call < calls + count; call++) {
        rank = call->inlined == call[-1].inlined ? rank + (call->order != call[-1].order) : 0;
        if (rank && !ARRAY_PUSH(&ranks->later, (struct call_rank){call->address, call->size, rank}))
            return false;
    }
    return true;
}

static bool rank_range(struct binary *binary, const struct binary_range *range, struct call_ranks *ranks) {
    struct calls calls = {0};
    bool succeeded = find_calls(binary, range, &calls);
    ARRAY_SORT(&calls.all, compare_calls);
    for (size_t first = 0, end = 0; succeeded && first < calls.all.count; first = end) {
        while (end < calls.all.count && calls.all.items[end].target == calls.all.items[first].target) end++;
        succeeded = end - first == 1 || rank_calls(binary, &calls.all.items[first], end - first, ranks);
    }
    free(calls.all.items);
    ARRAY_SORT(&ranks->later, compare_addresses);
    return succeeded;
}

bool binary_call_rank(struct binary *binary, uint64_t address, uint32_t *rank) {
    *rank = 0;
    const struct binary_range *range = binary_range_at(binary, address);
    if (!range) return true;
    if (!ARRAY_EXTEND(&binary->call_ranks, binary->info.range_count)) return false;
    struct call_ranks *ranks = &binary->call_ranks.items[range - binary->info.ranges];
    if (!ranks->is_known) {
        ranks->later.count = 0;
        if (!(ranks->is_known = rank_range(binary, range, ranks))) return false;
    }
    const struct call_rank *found = ARRAY_FLOOR(&ranks->later, address);
    if (found && address < found->address + found->size) *rank = found->rank;
    return true;
}
