// Tells apart the lines from which one function calls another, in a way that survives moving them.
//
// Calls are found without decoding. Bytes that only look like a call do no harm, unless their made-up target
// is also that of a real call.
#include "memq/arch/linkage.h"
#include "memq/symbols/binary_private.h"

enum { MAX_RANGE_SIZE = 64 << 20 };

struct call {
    uint64_t target;
    uint64_t inlined;  // a hash of the names of the inlined functions that it is in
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

static bool find_calls(const struct binary *binary, const struct binary_range *range, struct calls *calls) {
    size_t size = range->end - range->start;
    if (size > MAX_RANGE_SIZE) return true;
    uint8_t *code = malloc(size);
    bool succeeded = code != NULL;
    size = code ? binary_read(binary, range->start, code, size) : 0;
    struct linkage_call call;
    for (size_t offset = 0; succeeded && linkage_next_call(code, size, range->start, &offset, &call);)
        if (call.target <= range->start || call.target >= range->end)
            succeeded =
                ARRAY_PUSH(&calls->all,
                           (struct call){.target = call.target, .address = call.address, .size = call.size});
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

const struct binary_range *binary_call_target(const struct binary *binary, uint64_t address) {
    enum { REACH = 4 };  // to either side of any of its bytes
    uint8_t code[2 * REACH + 1];
    size_t size = binary_read(binary, address - REACH, code, sizeof code);
    struct linkage_call call;
    for (size_t offset = 0; linkage_next_call(code, size, address - REACH, &offset, &call);) {
        const struct binary_range *range = call.is_through_got ? NULL : binary_range_at(binary, call.target);
        if (range && range->kind != BINARY_RANGE_STUB && range->start == call.target) return range;
    }
    return NULL;
}
