#include "memq/analyses/loops/tool/series.h"

#include "memq/analyses/loops/tool/accessors.h"
#include "memq/analyses/loops/tool/accounting.h"
#include "memq/analyses/loops/tool/data_refs.h"
#include "memq/analyses/loops/tool/node_flows.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

struct series {
    struct data_ref *ref;  // counts the words that are recorded here; its accessor is the first member's
    uint32_t count;
    struct data_ref *members[];
};

static struct map known;  // by a hash of the members

struct series *series_get(struct data_ref *const *members, uint32_t count) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++) key = hash_mix(key, members[i] - REFS);
    uint64_t *entry = map_at(&known, key | 1);
    if (*entry) return (struct series *)*entry;
    struct series *series = arena_allocate(sizeof *series + count * sizeof(void *));
    series->ref = refs_add(REF_INFO[members[0] - REFS]);
    for (; series->count < count; series->count++) series->members[series->count] = members[series->count];
    *entry = (uint64_t)series;
    return series;
}

static __attribute__((noinline)) bool follow_node(struct series *series, uint32_t node) {
    uint32_t id = series->ref - REFS, first = accessors_cached(id, node);
    if (!first) first = accessors_find_series(id, node, series->members, series->count);
    if (first) move_to(series->ref, node, first);
    return first;
}

// Takes the words from the member at `first` on, while they are whole, lie in one shadow page, and lie below
// the floor, where the stack carries no dependences. Returns the index of the next member.
hot_inline uint32_t record_words(uint64_t address, struct series *series, uint32_t first,
                                 enum direction direction) {
    struct scope *top = STATE->top;
    struct data_ref *ref = series->ref;
    struct shadow_page page = page_if_near(address);
    uint64_t span = (uint64_t)PAGE_HISTORIES << page.scale, offset = address & (span - 1);
    uint32_t end = min_u64(series->count, first + (direction == READ ? span - offset : offset + WORD) / WORD),
             i;
    uint64_t highest = direction == READ ? address + (uint64_t)(end - first - 1) * WORD : address;
    if (unlikely(!page.index || address % WORD || highest >= top->stack_floor)) return first;
    struct history *history = page_history(page, address);
    int64_t step = (direction == READ ? 1 : -1) * (int64_t)(WORD >> page.scale);
    uint64_t time = STATE->tick | ref->accessor, since = STATE->fast_since, own_bytes = 0;
    for (i = first; i < end; i++, history += step) {
        uint64_t written = history->written, read = history->read;
        if (unlikely(written & size_bits(1) || written < since)) break;
        if (direction == WRITE) history->written = time + i;
        history->read = direction == READ ? time + i : 0;
        // A function pops what it pushed before any other scope began, and so in its own node.
        if (direction == READ && written - top->start - 1 < MAX_ACCESSORS - 1 && !top->loop) {
            own_bytes += WORD;
            continue;
        }
        if (direction == READ) node_flows_add(written, ref->node, WORD);
        if (direction == WRITE || written < top->iteration_start)
            add_to_working_sets(top, scopes_enclosing(max_u64(written, read), &ref->guesses[READ], true),
                                WORD);
    }
    if (own_bytes) node_flows_add(time, ref->node, own_bytes);
    ref->count += i - first;
    return i;
}

// Any other word goes to its member's own handler.
hot_inline void record(uint64_t address, struct series *series, enum direction direction) {
    bool has_accessors =
        likely(series->ref->node == STATE->top->node) || follow_node(series, STATE->top->node);
    for (uint32_t i = 0, next; i < series->count; i = next) {
        uint64_t at = direction == READ ? address + (uint64_t)i * WORD : address - (uint64_t)i * WORD;
        next = has_accessors ? record_words(at, series, i, direction) : i;
        if (unlikely(next == i)) REF_INFO[series->members[next++] - REFS].record(at, series->members[i]);
    }
}

void series_record_pushes(uint64_t address, struct series *series) { record(address, series, WRITE); }
void series_record_pops(uint64_t address, struct series *series) { record(address, series, READ); }
