#include "memq/tool/pools/stores.h"

static uint64_t size_of(struct span span) { return span.end - span.start; }

static void forget_smallest(struct stores *stores) {
    struct span *smallest = stores->spans;
    for (struct span *each = stores->spans; each < stores->spans + stores->count; each++)
        if (size_of(*each) < size_of(*smallest)) smallest = each;
    *smallest = stores->spans[--stores->count];
}

void stores_add(struct stores *stores, struct span span) {
    for (unsigned i = stores->count; i--;) {
        struct span *other = &stores->spans[i];
        if (other->start > span.end || other->end < span.start) continue;
        span = (struct span){min_u64(span.start, other->start), max_u64(span.end, other->end)};
        *other = stores->spans[--stores->count];
    }
    if (stores->count == MAX_STORE_SPANS) forget_smallest(stores);
    stores->spans[stores->count++] = span;
}

bool stores_cover(const struct stores *stores, struct span span) {
    for (const struct span *each = stores->spans; each < stores->spans + stores->count; each++)
        if (each->start <= span.start && each->end >= span.end) return true;
    return false;
}
