// The general path, which takes any access.
#include "memq/analyses/loops/tool/data_refs.h"

#include "memq/analyses/loops/tool/accessors.h"
#include "memq/analyses/loops/tool/accounting.h"
#include "memq/analyses/loops/tool/node_flows.h"
#include "memq/recording/arena/write/arena.h"

void refs_init(void) {
    arena_extend(REGION_LOOP_REFS, sizeof *REFS);
    arena_extend(REGION_LOOP_REF_INFO, sizeof *REF_INFO);
    arena_extend(REGION_LOOP_ACCESSORS, sizeof *ACCESSORS);
    arena_extend(REGION_LOOP_DEPENDENCES, sizeof *DEPENDENCES);
    arena_extend(REGION_LOOP_FLOWS, sizeof *NODE_FLOWS);
    arena_map_private((uint64_t)CACHES, round_up(sizeof *CACHES, HUGE_PAGE));
    loop_shadow_init();
}

struct data_ref *refs_add(struct ref_info info) {
    uint32_t access_site = info.access_site;
    struct data_ref ref = {.node = NO_NODE,
                           .size = ACCESS_SITES[access_site].size,
                           .mode = ACCESS_SITES[access_site].mode,
                           .is_stack_relative = ACCESS_SITES[access_site].kind == ACCESS_STACK,
                           .tracks_stride = info.loop != 0};
    arena_append(REGION_LOOP_REF_INFO, &info, sizeof info);
    return &REFS[arena_append(REGION_LOOP_REFS, &ref, sizeof ref)];
}

// Adds the tag to the timestamps that a read has just left.
static __attribute__((noinline)) void tag_runs(uint64_t address, uint64_t end, uint64_t tag) {
    for (uint64_t base = round_down(address, WORD); base < end; base += WORD) {
        struct shadow_page page = page_if_near(base);
        if (!page.index) page = page_prepare(base, 0);
        struct word word = {page_history(page, base), page.scale};
        unsigned last = min_u64(end - base, WORD);
        for (unsigned offset = max_u64(address, base) - base; offset < last;
             offset += history_size(word_run(word, offset)))
            word_run(word, offset)->read |= tag;
    }
}

hot_inline void account_generally(struct history old, struct access access) {
    if (access.direction == READ)
        node_flows_add(old.written < STATE->slept_at ? 0 : old.written, STATE->top->node, access.size);
    uint64_t tag = account(old, STATE->top, access);
    dependences_make_room();
    if (access.direction == READ && tag) tag_runs(access.address, access.address + access.size, tag);
}

// Neighbouring runs often have the same history, and are then accounted for together.
hot_inline void touch_runs(uint64_t address, uint64_t end, struct data_ref *ref, enum direction direction) {
    struct access same = {address, ref, 0, direction, ref->is_stack_relative, .may_meet_other_threads = true};
    struct history old = {0};
    uint64_t time = STATE->tick | ref->accessor;
    for (uint64_t base = round_down(address, WORD); base < end; base += WORD) {
        unsigned first = max_u64(address, base) - base, last = min_u64(end - base, WORD);
        struct word word = word_isolate(base, first, last);
        for (unsigned offset = first, size; offset < last; offset += size) {
            struct history *history = word_run(word, offset), met = history_resized(*history, WORD);
            if (same.size && (met.written != old.written || met.read != old.read)) {
                account_generally(old, same);
                same.address = base + offset;
                same.size = 0;
            }
            old = met;
            same.size += size = history_size(history);
            if (direction == READ) history->read = time;
        }
        if (direction == WRITE) word_join(word, first, last, (struct history){.written = time});
    }
    if (same.size) account_generally(old, same);
}

void refs_record(uint64_t address, uint64_t size, struct data_ref *ref) {
    if (ACCOUNTING->is_counting_off) return;
    const struct scope *top = STATE->top;
    if (ref->node != top->node) {
        uint32_t accessor = accessors_cached(ref - REFS, top->node);
        move_to(ref, top->node, accessor ? accessor : accessors_find(ref - REFS, top->node));
    }
    count(address, ref, top);
    if (size != ref->size) {
        ref->flushed++;
        counts_record(&NODES[top->node].counts, ref->mode, 1, size);
    }
    if (STATE->notices & LOOPS_EXHAUSTED) return;
    if (ref->mode & MODE_READ) touch_runs(address, address + size, ref, READ);
    if (ref->mode & MODE_WRITE) touch_runs(address, address + size, ref, WRITE);
}

void refs_drain(void) { dependences_drain(); }
