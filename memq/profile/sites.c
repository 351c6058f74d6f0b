#include "memq/profile/sites.h"

#include "memq/profile/byte_states.h"
#include "memq/profile/profile.h"

#define HEAP (&PROFILE->heap)

uint8_t (*sites_suppressed_leaks)(uint32_t stack);

void sites_init(void) { arena_extend(REGION_SITES, sizeof(struct site)); }

// The first site with `key`, which may be the one that is about to be added.
static uint32_t first_with(struct map *firsts, uint64_t key) {
    uint64_t *first = map_at(firsts, key);
    if (!*first) *first = SITE_COUNT;
    return *first;
}

static void find_kin(struct site *site) {
    const struct stack *stack = &STACKS[site->stack];
    site->first_twin = first_with(&PROFILE->sites.first_twins, stack->locations[stack->depth > 1]);
    if (stack->depth <= STACK_EXACT_DEPTH) return;
    uint64_t hash = site->kind;
    for (uint32_t depth = 0; depth < STACK_EXACT_DEPTH; depth++)
        hash = hash_mix(hash, stack->locations[depth]);
    site->first_alike = first_with(&PROFILE->sites.first_alikes, hash | 1);
}

static uint32_t find_site(uint32_t stack, enum object_kind kind) {
    uint64_t *id = map_at(&PROFILE->sites.by_stack_and_kind, (uint64_t)stack << 8 | kind);
    if (!*id) {
        struct site site = {.stack = stack, .kind = kind, .min_size = UINT64_MAX, .min_lifetime = UINT64_MAX};
        if (sites_suppressed_leaks && kind != OBJECT_MMAP)
            site.suppressed_leaks = sites_suppressed_leaks(stack);
        find_kin(&site);
        *id = arena_append(REGION_SITES, &site, sizeof site);
    }
    return *id;
}

uint32_t sites_at(uint32_t location, enum object_kind kind) {
    uint32_t id = stacks_current(location);
    struct stack *stack = &STACKS[id];
    if (unlikely(!stack->site || SITES[stack->site].kind != kind)) stack->site = find_site(id, kind);
    return stack->site;
}

hot_inline struct holding live(const struct site *site) {
    return (struct holding){site->live_bytes, site->allocs - site->frees};
}

struct holding site_at_peak(const struct site *site) {
    return site->peak_epoch == HEAP->peak_epoch ? site->at_peak : live(site);
}

// A new peak touches no site: each catches up just before its next change. A peak of the run is also
// one of the timeline's interval, so the first comparison usually answers for both.
hot_inline void catch_up_with_peak(struct site *site) {
    if (site->interval_peak_epoch == PROFILE->timeline.peak_epoch) return;
    site->bytes_at_interval_peak = site->live_bytes;
    publish_fence();
    site->interval_peak_epoch = PROFILE->timeline.peak_epoch;
    if (site->peak_epoch == HEAP->peak_epoch) return;
    site->at_peak = live(site);
    site->freed_waste_at_peak = (struct waste){0};
    site->outgrown_at_peak = site->doublings.bytes_at_peak = 0;
    publish_fence();
    site->peak_epoch = HEAP->peak_epoch;
}

static uint64_t bucket_of(uint64_t size) { return size ? 1ULL << floor_log2(size) : 0; }

uint64_t site_size_key(const struct site *site, uint64_t size) {
    bool is_exact = !size || site->sizes.count < SITE_MAX_EXACT_SIZES || map_get(&site->sizes, size + 1);
    return is_exact ? size + 1 : SIZE_KEY_BUCKET + bucket_of(size);
}

static void change_size(struct site *site, uint64_t size) {
    if (site->repeats) *map_at(&site->sizes, site_size_key(site, site->repeated_size)) += site->repeats;
    site->repeats = 0;
    site->repeated_size = size;
    site->min_size = min_u64(site->min_size, size);
    site->max_size = max_u64(site->max_size, size);
}

hot_inline void grow_heap(struct thread *thread, uint32_t site, uint64_t size) {
    thread->allocs++;
    thread->allocated_bytes += size;
    threads_note_allocator(thread, site, size);
    HEAP->allocs++;
    HEAP->allocated_bytes += size;
    HEAP->live_bytes += size;
    if (unlikely(size >= GLIBC_MAPS_FROM)) HEAP->large.bytes += size, HEAP->large.objects++;
    if (HEAP->live_bytes <= PROFILE->timeline.recent_max_bytes) return;
    timeline_note_rise();
    if (HEAP->live_bytes <= HEAP->peak_bytes) return;
    HEAP->peak_bytes = HEAP->live_bytes;
    HEAP->peak_at = PROFILE->clock;
    HEAP->peak_object_id = PROFILE->objects.last_id;
    HEAP->peak_epoch++;
}

void sites_note_allocation(const struct object *object) {
    if (unlikely(PROFILE->clock >= PROFILE->timeline.next_at)) timeline_advance();
    struct site *site = &SITES[object->origin];
    uint64_t size = object->size;
    catch_up_with_peak(site);
    if (size != site->repeated_size || unlikely(!site->repeats)) change_size(site, size);
    site->repeats++;
    site->allocs++;
    site->allocated_bytes += size;
    site->live_bytes += size;
    if (site->live_bytes > site->peak.bytes) site->peak = live(site);
    if (site->first_alike) {
        struct site *first = &SITES[site->first_alike];
        first->alike_live_bytes += size;
        first->alike_peak_bytes = max_u64(first->alike_peak_bytes, first->alike_live_bytes);
    }
    if (unlikely(object->kind == OBJECT_MMAP)) {
        HEAP->mapped_bytes += size;
        return;
    }
    struct thread *thread = &THREADS[PROFILE->threads.running];
    thread->latest_object_id = object->id;
    thread->latest_slot = SITES[site->first_twin].latest_slot = object_slot(object);
    if (likely(object->kind == OBJECT_HEAP)) grow_heap(thread, object->origin, size);
}

hot_inline void note_lifetime(struct site *site, const struct object_record *record, bool continues) {
    uint64_t lifetime = record->freed_at - record->allocated_at;
    site->min_lifetime = min_u64(site->min_lifetime, lifetime);
    site->max_lifetime = max_u64(site->max_lifetime, lifetime);
    site->total_lifetime += lifetime;
    lifetimes_add(&site->lifetimes, record->size, lifetime);
    site->temporary_allocs += !continues && THREADS[record->thread_id].latest_object_id == record->id;
}

uint32_t sites_family(uint32_t id) {
    while (SITES[id].relative) id = SITES[id].relative;
    return id;
}

// Points the whole chain at `first`, which keeps chains short.
static void link_chain(uint32_t id, uint32_t first) {
    while (id && id != first) {
        uint32_t next = SITES[id].relative;
        SITES[id].relative = first;
        id = next;
    }
}

static void join_families(uint32_t one, uint32_t other) {
    uint32_t first = min_u64(sites_family(one), sites_family(other));
    link_chain(one, first);
    link_chain(other, first);
}

// Whether one piece of code made both blocks and is now freeing the old one, though for different callers:
// the stacks agree up to a call that is still open.
static bool is_same_grower(const struct stack *old, const struct stack *new) {
    uint32_t limit = min_u64(min_u64(old->depth, new->depth), STACK_EXACT_DEPTH), depth = 0;
    while (depth < limit && old->locations[depth] == new->locations[depth]) depth++;
    if (depth == limit || depth < 2) return depth == limit;
    const struct frame *frame = PROFILE->calls.top;
    for (int i = 0; i < STACK_EXACT_DEPTH && frame->location; i++, frame--)
        if (frame->location == new->locations[depth]) return true;
    return false;
}

static bool has_taken_over(const struct object *successor, const struct object_record *old) {
    if (successor->id < old->id) return false;
    struct counts counts;
    object_counts(successor, &counts);
    return 2 * counts.bytes[WRITE] >= old->size &&
           (successor->origin == old->origin ||
            is_same_grower(&STACKS[SITES[old->origin].stack], &STACKS[SITES[successor->origin].stack]));
}

hot_inline bool is_larger_twin(const struct object *object, const struct object_record *old) {
    return object->end && object->size > old->size && is_site(object->origin) &&
           SITES[object->origin].first_twin == SITES[old->origin].first_twin;
}

// The larger block to which a container has just moved from `old`, or NULL. That is its thread's latest
// block, unless the elements allocated as they were put there. Then only a doubling is evidence enough.
hot_inline const struct object *successor_of(const struct object_record *old, struct site *first_twin) {
    const struct object *latest = &OBJECTS[THREADS[PROFILE->threads.running].latest_slot];
    const struct object *twin = &OBJECTS[first_twin->latest_slot];
    first_twin->latest_slot = SLOT_NONE;
    if (2 * old->counts.bytes[READ] < old->size) return NULL;
    if (unlikely(is_larger_twin(latest, old)) && has_taken_over(latest, old)) return latest;
    bool has_doubled = twin->size == 2 * old->size && is_larger_twin(twin, old);
    return unlikely(has_doubled) && has_taken_over(twin, old) ? twin : NULL;
}

static void note_growth(const struct object_record *old, const struct object *successor) {
    struct site *site = &SITES[successor->origin];
    PROFILE->sites.successor_id = successor->id;
    site->container_growths++;
    site->container_copied_bytes += old->size;
    if (successor->id <= HEAP->peak_object_id) SITES[old->origin].outgrown_at_peak += old->size;
    if (successor->origin != old->origin) join_families(old->origin, successor->origin);
}

static void note_doubling(const struct object_record *old, const struct object *doubled) {
    if (!doubled->end || doubled->id < old->id || !is_site(doubled->origin)) return;
    if (doubled->id == PROFILE->sites.successor_id) return;
    struct site *site = &SITES[doubled->origin];
    struct counts counts;
    object_counts(doubled, &counts);
    if (2 * min_u64(old->counts.bytes[READ], counts.bytes[WRITE]) < old->size) return;
    PROFILE->sites.successor_id = doubled->id;
    catch_up_with_peak(site);
    site->doublings.count++;
    site->doublings.bytes += old->size;
    site->doublings.from = old->origin;
    if (doubled->id <= HEAP->peak_object_id) site->doublings.bytes_at_peak += old->size;
}

void waste_add(struct waste *sum, const struct byte_states *states, uint64_t spare) {
    sum->unused += max_u64(states->unwritten, states->untouched);
    sum->spare += spare;
    sum->unread += states->unread;
}

enum { SMALL_BLOCK_BYTES = 1024, SHORT_LIFETIME = 2000 };  // as in sql/schema/findings.sql

hot_inline void note_use(struct site *site, const struct object_record *record) {
    byte_states_add(&site->freed_bytes, &record->bytes);
    const struct object *successor = successor_of(record, &SITES[site->first_twin]);
    if (unlikely(successor)) {
        note_growth(record, successor);
        return;
    }
    const struct object *latest = &OBJECTS[THREADS[PROFILE->threads.running].latest_slot];
    if (unlikely(latest->size - 2 * record->size < record->size / 8 + 1)) note_doubling(record, latest);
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

void sites_note_free(const struct object_record *record, bool continues, bool is_host) {
    if (unlikely(PROFILE->clock >= PROFILE->timeline.next_at)) timeline_advance();
    struct site *site = &SITES[record->origin];
    catch_up_with_peak(site);
    site->frees++;
    site->live_bytes -= record->size;
    if (site->first_alike) SITES[site->first_alike].alike_live_bytes -= record->size;
    site->has_hosts |= is_host;
    note_lifetime(site, record, continues);
    counts_add(&site->freed_counts, &record->counts);
    if (continues) {
        site->continued_bytes += record->size;
        PROFILE->sites.continued = record->origin;
    } else {
        note_use(site, record);
    }
    if (likely(record->kind == OBJECT_HEAP)) {
        THREADS[PROFILE->threads.running].freed_bytes += record->size;
        HEAP->frees++;
        HEAP->live_bytes -= record->size;
        if (unlikely(record->size >= GLIBC_MAPS_FROM))
            HEAP->large.bytes -= record->size, HEAP->large.objects--;
    } else if (record->kind == OBJECT_MMAP) {
        HEAP->mapped_bytes -= record->size;
    }
}

static uint64_t step_key(uint64_t old_size, uint64_t new_size) {
    return hash_mix(hash_mix(0, old_size), new_size) | 1;
}

void sites_note_realloc(uint32_t id, uint64_t old_size, uint64_t new_size) {
    struct site *site = &SITES[id];
    site->reallocs++;
    site->realloc_copied_bytes += min_u64(old_size, new_size);
    site->shrinking_reallocs += new_size <= old_size;
    if (new_size > old_size && PROFILE->sites.continued != id) join_families(PROFILE->sites.continued, id);
    struct map *steps = &site->realloc_sizes;
    if (steps->count >= SITE_MAX_EXACT_SIZES && !map_get(steps, step_key(old_size, new_size))) {
        old_size = bucket_of(old_size);
        new_size = bucket_of(new_size);
        PROFILE->run.notices |= NOTICE_REALLOC_SIZES_BUCKETED;
    }
    uint64_t *entry = map_at(steps, step_key(old_size, new_size));
    if (!*entry) {
        struct realloc_step *step = arena_allocate(sizeof *step);
        *step = (struct realloc_step){.old_size = old_size, .new_size = new_size};
        publish_fence();
        *entry = (uint64_t)step;
    }
    ((struct realloc_step *)*entry)->count++;
}
