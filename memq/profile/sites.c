#include "memq/profile/sites.h"

#include "memq/profile/profile.h"

#define HEAP (&PROFILE->heap)

uint8_t (*sites_suppressed_leaks)(uint32_t stack);

void sites_init(void) { arena_extend(REGION_SITES, sizeof(struct site)); }

static uint32_t find_site(uint32_t stack, enum object_kind kind) {
    uint64_t *id = map_at(&PROFILE->sites.by_stack_and_kind, (uint64_t)stack << 8 | kind);
    if (!*id) {
        struct site site = {.stack = stack, .kind = kind, .min_size = UINT64_MAX, .min_lifetime = UINT64_MAX};
        if (sites_suppressed_leaks && kind != OBJECT_MMAP)
            site.suppressed_leaks = sites_suppressed_leaks(stack);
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

// A new peak touches no site: each catches up just before its next change.
hot_inline void catch_up_with_peak(struct site *site) {
    if (site->peak_epoch == HEAP->peak_epoch) return;
    site->at_peak = live(site);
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
    timeline_note_growth(&PROFILE->timeline, HEAP->live_bytes);
    if (HEAP->live_bytes <= HEAP->peak_bytes) return;
    HEAP->peak_bytes = HEAP->live_bytes;
    HEAP->peak_at = PROFILE->clock;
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
    if (unlikely(object->kind == OBJECT_MMAP)) {
        HEAP->mapped_bytes += size;
        return;
    }
    struct thread *thread = &THREADS[PROFILE->threads.running];
    thread->latest_object_id = object->id;
    thread->latest_slot = object_slot(object);
    if (likely(object->kind == OBJECT_HEAP)) grow_heap(thread, object->origin, size);
}

hot_inline void note_lifetime(struct site *site, const struct object_record *record, bool continues) {
    uint64_t lifetime = record->freed_at - record->allocated_at;
    site->min_lifetime = min_u64(site->min_lifetime, lifetime);
    site->max_lifetime = max_u64(site->max_lifetime, lifetime);
    site->total_lifetime += lifetime;
    site->temporary_allocs += !continues && THREADS[record->thread_id].latest_object_id == record->id;
}

// As a vector grows: the thread's latest block is a larger one of the same site, and has been filled.
hot_inline void note_container_growth(struct site *site, const struct object_record *record) {
    const struct object *latest = &OBJECTS[THREADS[PROFILE->threads.running].latest_slot];
    if (likely(latest->origin != record->origin || latest->size <= record->size) || !latest->end) return;
    struct counts counts;
    object_counts(latest, &counts);
    if (2 * counts.bytes[WRITE] < record->size || 2 * record->counts.bytes[READ] < record->size) return;
    site->container_growths++;
    site->container_copied_bytes += record->size;
}

void sites_note_free(const struct object_record *record, bool continues, bool is_host) {
    if (unlikely(PROFILE->clock >= PROFILE->timeline.next_at)) timeline_advance();
    struct site *site = &SITES[record->origin];
    catch_up_with_peak(site);
    site->frees++;
    site->live_bytes -= record->size;
    site->has_hosts |= is_host;
    note_lifetime(site, record, continues);
    counts_add(&site->freed_counts, &record->counts);
    if (continues) {
        site->continued_bytes += record->size;
    } else {
        note_container_growth(site, record);
        byte_states_add(&site->freed_bytes, &record->bytes);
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
