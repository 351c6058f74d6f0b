#include "memq/recording/heap/write/sites.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/write/growth.h"
#include "memq/recording/heap/write/timeline.h"
#include "memq/recording/run/run.h"
#include "memq/recording/run/threads.h"

static struct map by_stack_and_kind;
static struct map first_sites_of_calls;  // by the location that calls the allocator
static struct map groups;                // by a hash of the exact calls
static uint32_t continued_site;          // of the object that the latest realloc went on from

// The first site with `key`, which may be the one that is about to be added.
static uint32_t first_with(struct map *firsts, uint64_t key) {
    uint64_t *first = map_at(firsts, key);
    if (!*first) *first = SITE_COUNT;
    return *first;
}

static void find_kin(struct site *site) {
    const struct stack *stack = &STACKS[site->stack];
    site->first_of_call = first_with(&first_sites_of_calls, stack->locations[stack->depth > 1]);
    if (stack->depth <= STACK_EXACT_DEPTH) return;
    uint64_t hash = site->kind;
    for (uint32_t depth = 0; depth < STACK_EXACT_DEPTH; depth++)
        hash = hash_mix(hash, stack->locations[depth]);
    site->group = first_with(&groups, hash | 1);
}

static uint32_t find_site(uint32_t stack, enum object_kind kind) {
    uint64_t *id = map_at(&by_stack_and_kind, (uint64_t)stack << 8 | kind);
    if (!*id) {
        struct site site = {.stack = stack, .kind = kind, .min_size = UINT64_MAX, .min_lifetime = UINT64_MAX};
        if (heap_hooks.suppressed_leaks && kind != OBJECT_MMAP)
            site.suppressed_leaks = heap_hooks.suppressed_leaks(stack);
        find_kin(&site);
        *id = arena_append(REGION_SITES, &site, sizeof site);
    }
    return *id;
}

uint32_t sites_at(uint32_t stack, enum object_kind kind) {
    uint32_t *site = &STACKS[stack].site;
    if (unlikely(!*site || SITES[*site].kind != kind)) *site = find_site(stack, kind);
    return *site;
}

static void change_size(struct site *site, uint64_t size) {
    if (site->repeats) *map_at(&site->sizes, site_size_key(site, site->repeated_size)) += site->repeats;
    site->repeats = 0;
    site->repeated_size = size;
    site->min_size = min_u64(site->min_size, size);
    site->max_size = max_u64(site->max_size, size);
}

hot_inline void note_allocator(struct thread *thread, uint32_t site, uint64_t bytes) {
    uint32_t location = STACKS[SITES[site].stack].locations[0];
    struct allocator_use *use = thread->allocators;
    while (use && use->location != location) use = use->next;
    if (unlikely(!use)) {
        use = arena_allocate(sizeof *use);
        *use = (struct allocator_use){.next = thread->allocators, .location = location};
        publish_fence();
        thread->allocators = use;
    }
    use->allocs += heap_event_weight;
    use->allocated_bytes += bytes;
}

hot_inline void grow_heap(struct heap_event event, struct thread *thread, uint32_t site, uint64_t size) {
    uint64_t count = heap_event_weight, bytes = count * size;
    thread->allocs += count;
    thread->allocated_bytes += bytes;
    note_allocator(thread, site, bytes);
    HEAP->allocs += count;
    HEAP->allocated_bytes += bytes;
    HEAP->live_bytes += bytes;
    if (unlikely(size >= GLIBC_MAPS_FROM)) HEAP->large.bytes += bytes, HEAP->large.objects += count;
    if (HEAP->live_bytes <= TIMELINE->recent_max_bytes) return;
    timeline_note_rise(event.time);
    if (HEAP->live_bytes <= HEAP->peak_bytes) return;
    HEAP->peak_bytes = HEAP->live_bytes;
    HEAP->peak_at = event.time;
    HEAP->peak_object_id = HEAP->last_object_id;
    HEAP->peak_epoch++;
}

void sites_note_allocation(struct heap_event event, const struct object *object) {
    timeline_catch_up(event.time);
    struct site *site = &SITES[object->site_id];
    uint64_t size = object->size, count = heap_event_weight, bytes = count * size;
    site_catch_up_with_peak(site);
    if (size != site->repeated_size || unlikely(!site->repeats)) change_size(site, size);
    site->repeats += count;
    site->allocs += count;
    site->allocated_bytes += bytes;
    site->live_bytes += bytes;
    if (site->live_bytes > site->peak.bytes) site->peak = site_live(site);
    if (site->group) {
        struct site *first = &SITES[site->group];
        first->group_live_bytes += bytes;
        first->group_peak_bytes = max_u64(first->group_peak_bytes, first->group_live_bytes);
    }
    if (unlikely(object->kind == OBJECT_MMAP)) {
        HEAP->mapped_bytes += size;
        return;
    }
    struct thread *thread = &THREADS[event.thread];
    thread->latest_object_id = object->id;
    thread->latest_slot = SITES[site->first_of_call].latest_slot = object_slot(object);
    if (likely(object->kind == OBJECT_HEAP)) grow_heap(event, thread, object->site_id, size);
}

hot_inline void lifetimes_add(struct lifetimes *lifetimes, uint64_t size, uint64_t lifetime) {
    uint64_t power = lifetime_cell_lifetime(lifetimes->latest_key);
    if (lifetime < power || lifetime >= 10 * power)
        for (power = 1; 10 * power <= lifetime;) power *= 10;
    uint64_t key = power << LIFETIME_SIZE_BITS | floor_log2(2 * size + 1);
    if (key != lifetimes->latest_key) {
        lifetimes->latest_count = map_at(&lifetimes->cells, key);
        lifetimes->latest_key = key;
    }
    *lifetimes->latest_count += heap_event_weight;
}

hot_inline void note_lifetime(struct site *site, const struct object_record *record, bool continues) {
    uint64_t lifetime = record->freed_at - record->allocated_at;
    site->min_lifetime = min_u64(site->min_lifetime, lifetime);
    site->max_lifetime = max_u64(site->max_lifetime, lifetime);
    site->total_lifetime += (unsigned __int128)lifetime * heap_event_weight;
    lifetimes_add(&site->lifetimes, record->size, lifetime);
    bool is_temporary = !continues && THREADS[record->thread_id].latest_object_id == record->id;
    site->temporary_allocs += is_temporary * heap_event_weight;
}

enum { SMALL_BLOCK_BYTES = 1024, SHORT_LIFETIME = 2000 };  // as in sql/schema/findings.sql

hot_inline void note_use(struct heap_event event, struct site *site, const struct object_record *record) {
    byte_states_add(&site->freed_bytes, &record->bytes);
    if (growth_note_free(event, record)) return;
    // A small block that comes and goes gets no advice on its size, so it is spared the search.
    bool was_at_peak = record->id <= HEAP->peak_object_id;
    bool is_brief =
        record->size < SMALL_BLOCK_BYTES && record->freed_at - record->allocated_at < SHORT_LIFETIME;
    if (is_brief && !was_at_peak) return;
    bool may_have_spare = record->bytes.untouched >= SPARE_MIN_BYTES;
    uint64_t spare = may_have_spare ? byte_states_spare(record->address, record->address + record->size) : 0;
    site->freed_spare_bytes += spare;
    if (was_at_peak) waste_add(&site->freed_waste_at_peak, &record->bytes, spare);
}

void sites_note_free(struct heap_event event, const struct object_record *record, bool continues,
                     bool is_host) {
    timeline_catch_up(event.time);
    struct site *site = &SITES[record->site_id];
    site_catch_up_with_peak(site);
    uint64_t count = heap_event_weight, bytes = count * record->size;
    site->frees += count;
    site->live_bytes -= bytes;
    if (site->group) SITES[site->group].group_live_bytes -= bytes;
    site->has_hosts |= is_host;
    note_lifetime(site, record, continues);
    counts_add(&site->freed_counts, &record->counts);
    if (continues) {
        site->continued_bytes += bytes;
        continued_site = record->site_id;
    } else if (!run_is_native()) {
        note_use(event, site, record);
    }
    if (likely(record->kind == OBJECT_HEAP)) {
        THREADS[event.thread].freed_bytes += bytes;
        HEAP->frees += count;
        HEAP->live_bytes -= bytes;
        if (unlikely(record->size >= GLIBC_MAPS_FROM))
            HEAP->large.bytes -= bytes, HEAP->large.objects -= count;
    } else if (record->kind == OBJECT_MMAP) {
        HEAP->mapped_bytes -= record->size;
    }
}

static uint64_t step_key(uint64_t old_size, uint64_t new_size) {
    return hash_mix(hash_mix(0, old_size), new_size) | 1;
}

void sites_forget_realloc(void) { continued_site = 0; }

void sites_note_realloc(uint32_t id, uint64_t old_size, uint64_t new_size) {
    struct site *site = &SITES[id];
    site->reallocs += heap_event_weight;
    site->realloc_copied_bytes += min_u64(old_size, new_size) * heap_event_weight;
    site->shrinking_reallocs += (new_size <= old_size) * heap_event_weight;
    if (new_size > old_size && continued_site && continued_site != id)
        growth_join_families(continued_site, id);
    sites_forget_realloc();
    struct map *steps = &site->realloc_sizes;
    if (steps->count >= SITE_MAX_EXACT_SIZES && !map_get(steps, step_key(old_size, new_size))) {
        old_size = size_bucket(old_size);
        new_size = size_bucket(new_size);
        RUN->notices |= NOTICE_REALLOC_SIZES_BUCKETED;
    }
    uint64_t *entry = map_at(steps, step_key(old_size, new_size));
    if (!*entry) {
        struct realloc_step *step = arena_allocate(sizeof *step);
        *step = (struct realloc_step){.old_size = old_size, .new_size = new_size};
        publish_fence();
        *entry = (uint64_t)step;
    }
    ((struct realloc_step *)*entry)->count += heap_event_weight;
}
