#include "memq/tables/heap/advice_places.h"

#include <sqlite3.h>

#include "memq/tables/names/stacks.h"

static bool is_named_like_a_wrapper(uint32_t place) {
    static const char *const globs[] = {"*[Aa]lloc", "*[Aa]lloc[_0-9]", "*strdup", "*strndup"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (!sqlite3_strglob(globs[i], names.places.items[place].function)) return true;
    return false;
}

static uint32_t first_place_outside_wrappers(const struct site *site) {
    struct frame_walk walk = {.stack = &STACKS[site->stack]};
    for (uint32_t id; (id = stacks_next_frame(&walk));) {
        const struct source_frame *frame = &names.frames.items[id];
        if (frame->is_allocator || frame->is_forwarder || frame->is_runtime) continue;
        if (!is_named_like_a_wrapper(frame->place)) return frame->place;
    }
    return 0;
}

static uint32_t own_place(uint32_t site) { return stacks_summary(SITES[site].stack)->place; }

// A name alone makes no wrapper: several lines must call it.
static bool find_callers(struct advice_place *advice) {
    enum { SEVERAL = UINT32_MAX };
    uint32_t *callers = calloc(names.places.count, sizeof *callers);
    if (!callers) return false;
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        if (!is_named_like_a_wrapper(own_place(id))) continue;
        uint32_t caller = advice[id].caller = first_place_outside_wrappers(&SITES[id]);
        uint32_t *known = &callers[own_place(id)];
        *known = !*known || *known == caller ? caller : SEVERAL;
    }
    for (uint32_t id = 1; id < SITE_COUNT; id++)
        if (callers[own_place(id)] != SEVERAL) advice[id].caller = 0;
    free(callers);
    return true;
}

// One line may have been inlined into several callers, and a vector's first block may be from `reserve`.
static struct doublings growth_by_doubling(const struct site *site) {
    const struct site *old = &SITES[site->doublings.from];
    if (!site->doublings.from) return (struct doublings){0};
    struct shape shape = shape_of(site);
    uint32_t place = own_place(site - SITES);
    bool is_one_line = place == own_place(site->doublings.from) && names.places.items[place].line &&
                       !strcmp(shape.name, "buffer") && !is_named_like_a_wrapper(place);
    bool is_growth = (is_one_line || shape.is_growing) && shape.name == shape_of(old).name;
    return is_growth ? site->doublings : (struct doublings){0};
}

static uint64_t copied_bytes(uint32_t site) {
    return SITES[site].container_copied_bytes + growth_by_doubling(&SITES[site]).bytes +
           (site_shrinks(&SITES[site]) ? 0 : SITES[site].realloc_copied_bytes);
}

// Of the sites that a container passes through, the one that copies most speaks for all.
static bool find_growth_places(struct advice_place *advice) {
    uint32_t *leaders = calloc(SITE_COUNT, sizeof *leaders);
    if (!leaders) return false;
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        uint32_t *leader = &leaders[sites_family(id)];
        if (copied_bytes(id) > copied_bytes(*leader)) *leader = id;
        advice[sites_family(id)].grows_large |= SITES[id].max_size >= LARGE_CONTAINER_BYTES;
    }
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        uint32_t leader = leaders[sites_family(id)];
        advice[id].grows_large = advice[sites_family(id)].grows_large;
        if (!leader && advice[id].shape.is_growing) leader = id;
        if (leader) advice[id].growth = advice[leader].caller ? advice[leader].caller : own_place(leader);
    }
    free(leaders);
    return true;
}

// The length of `name` up to its last :: outside template arguments, or all of it if it has none.
static size_t scope_length(const char *name) {
    size_t length = strlen(name);
    int depth = 0;
    for (const char *c = name; *c; c++) {
        depth += (*c == '<') - (depth && *c == '>');
        if (!depth && c[0] == ':' && c[1] == ':') length = c - name;
    }
    return length;
}

static int compare_scopes(const char *one, const char *other) {
    size_t length = scope_length(one), other_length = scope_length(other);
    return length == other_length ? memcmp(one, other, length) : length < other_length ? -1 : 1;
}

struct filler {
    const char *deque, *function;
    uint32_t site;
};

static int compare_deques(const void *left, const void *right) {
    const struct filler *one = left, *other = right;
    int order = compare_scopes(one->deque, other->deque);
    return order ? order : compare_scopes(one->function, other->function);
}

// No chunk of a deque is copied to the next, so its sites are no family. Those that fill deques of one type
// from one class, namespace or global function are taken for one, at the site that allocates most.
static bool join_deques(struct advice_place *advice) {
    struct filler *fillers = calloc(SITE_COUNT, sizeof *fillers);
    if (!fillers) return false;
    size_t count = 0;
    for (uint32_t id = 1; id < SITE_COUNT; id++)
        if (advice[id].shape.deque)
            fillers[count++] =
                (struct filler){advice[id].shape.deque, names.places.items[own_place(id)].function, id};
    qsort(fillers, count, sizeof *fillers, compare_deques);
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint32_t leader = fillers[start].site;
        for (; end < count && !compare_deques(&fillers[start], &fillers[end]); end++)
            if (SITES[fillers[end].site].allocated_bytes > SITES[leader].allocated_bytes)
                leader = fillers[end].site;
        for (size_t i = start; i < end; i++) advice[fillers[i].site].growth = own_place(leader);
    }
    free(fillers);
    return true;
}

static bool share_peaks(struct advice_place *advice) {
    uint64_t *allocated = calloc(SITE_COUNT, sizeof *allocated);
    if (!allocated) return false;
    for (uint32_t id = 1; id < SITE_COUNT; id++) allocated[SITES[id].group] += SITES[id].allocated_bytes;
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        uint32_t first = SITES[id].group;
        if (first && allocated[first])
            advice[id].peak_share = (double)SITES[first].group_peak_bytes *
                                    (double)SITES[id].allocated_bytes / (double)allocated[first];
    }
    free(allocated);
    return true;
}

static bool build(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    struct advice_place *advice = *(struct advice_place **)data = calloc(SITE_COUNT, sizeof *advice);
    if (!advice || !stacks_summary(0)) return false;
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        advice[id].shape = shape_of(&SITES[id]);
        advice[id].doublings = growth_by_doubling(&SITES[id]);
    }
    return find_callers(advice) && find_growth_places(advice) && join_deques(advice) && share_peaks(advice);
}

static struct derived advice_places = DERIVED(void *, build, free_first_member);

const struct advice_place *advice_place_of(const struct snapshot *snapshot, const struct site *site) {
    struct advice_place *const *advice = derived_get(&advice_places, snapshot, NULL);
    return advice ? *advice + (site - SITES) : NULL;
}
