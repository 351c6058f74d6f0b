#include "memq/recording/accesses/write/windows.h"

#include "memq/recording/accesses/write/pairs.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/heap/write/address_map.h"

enum {
    MIN_PATIENCE = 2,
    MAX_PATIENCE = 2048,
    HITS_WORTH_A_MOVE = 48,
    CELLS_PER_MISS = 1,  // how far a move looks for settled bytes, so that looking stays a share of missing
    MIN_CELLS = 8,
    MAX_LISTED = 1 << 14,
};

// The windows that were opened since all were closed, unless there are too many. Counting may be switched at
// every request of a server.
static uint32_t opened[MAX_LISTED];
static uint64_t opened_count;

uint32_t windows_add(uint32_t access_site) {
    arena_append(REGION_WINDOW_LINKS, &(struct window_link){0}, sizeof(struct window_link));
    struct window window = {
        .access_site = access_site, .misses_left = 4 * MIN_PATIENCE, .patience = MIN_PATIENCE};
    return arena_append(REGION_WINDOWS, &window, sizeof window);
}

static void hand_over_hits(struct window *window, struct object *object) {
    uint64_t hits = window->hits;
    if (!hits) return;
    window->hits = 0;
    if (ACCOUNTING->is_counting_off) return;
    publish_fence();
    const struct access_site *access_site = &ACCESS_SITES[window->access_site];
    for (int direction = READ; direction < DIRECTIONS; direction++)
        if (access_site->mode & 1 << direction)
            object_count(object, direction, hits, hits * access_site->size);
    pairs_add(window->access_site, object->site_id, hits);
}

// A window that repaid its move is moved again sooner. One that did not costs less and less.
static void judge(struct window *window) {
    window->patience = window->hits >= HITS_WORTH_A_MOVE ? max_u64(window->patience / 2, MIN_PATIENCE)
                                                         : min_u64(window->patience * 2, MAX_PATIENCE);
    window->misses_left = window->patience;
}

static void close_window(uint32_t id) {
    struct window_link *link = &WINDOW_LINKS[id];
    if (!link->slot) return;
    struct object *object = &OBJECTS[link->slot];
    hand_over_hits(&WINDOWS[id], object);
    WINDOWS[id].width = 0;
    *(link->previous ? &WINDOW_LINKS[link->previous].next : &FIRST_WINDOWS[link->slot]) = link->next;
    if (link->next) WINDOW_LINKS[link->next].previous = link->previous;
    if (!link->previous && !link->next) object->flags &= ~OBJECT_HAS_WINDOWS;
    link->slot = SLOT_NONE;
}

static void open_window(uint32_t id, struct object *object) {
    uint32_t slot = object_slot(object), next = object->flags & OBJECT_HAS_WINDOWS ? FIRST_WINDOWS[slot] : 0;
    if (opened_count++ < MAX_LISTED) opened[opened_count - 1] = id;
    WINDOW_LINKS[id] = (struct window_link){.slot = slot, .next = next};
    if (next) WINDOW_LINKS[next].previous = id;
    arena_reserve(REGION_FIRST_WINDOWS, (slot + 1ULL) * sizeof *FIRST_WINDOWS);
    publish_fence();
    FIRST_WINDOWS[slot] = id;
    object->flags |= OBJECT_HAS_WINDOWS;
}

// A byte is settled once accesses of `mode` can no longer change its state. These of a granule are not.
hot_inline uint16_t unsettled_bits(const struct cell *cell, enum access_mode mode) {
    return (mode & MODE_READ ? ~cell->touched[READ] : 0) | (mode & MODE_WRITE ? ~cell->touched[WRITE] : 0);
}

// How many of `count` cells in one chunk, going by `step`, are wholly settled before one is not.
hot_inline uint64_t count_settled(const struct cell *cell, int step, uint64_t count, enum access_mode mode) {
    uint32_t wanted = (mode & MODE_READ ? UINT16_MAX : 0) | (mode & MODE_WRITE ? ~0U << GRANULE : 0), marked;
    uint64_t settled = 0;
    for (; settled < count; settled++, cell += step) {
        __builtin_memcpy(&marked, cell->touched, sizeof marked);
        if (~marked & wanted) break;
    }
    return settled;
}

static uint64_t settled_end(uint64_t from, uint64_t limit, enum access_mode mode) {
    while (from < limit) {
        const struct cell *cell = shadow_cell(from);
        unsigned unsettled = unsettled_bits(cell, mode) >> from % GRANULE;
        if (unsettled) return min_u64(from + __builtin_ctz(unsettled), limit);
        uint64_t more = min_u64((limit - from) / GRANULE, CELLS_PER_CHUNK - 1 - from % CHUNK_SPAN / GRANULE);
        from = round_down(from, GRANULE) + (1 + count_settled(cell + 1, 1, more, mode)) * GRANULE;
    }
    return limit;
}

static uint64_t settled_start(uint64_t from, uint64_t limit, enum access_mode mode) {
    while (from > limit) {
        uint64_t granule = round_down(from - 1, GRANULE);
        const struct cell *cell = shadow_cell(granule);
        unsigned unsettled = unsettled_bits(cell, mode) & granule_mask(granule, granule, from);
        if (unsettled) return max_u64(granule + floor_log2(unsettled) + 1, limit);
        uint64_t more = min_u64((from - limit) / GRANULE, granule % CHUNK_SPAN / GRANULE);
        from = granule - count_settled(cell - 1, -1, more, mode) * GRANULE;
    }
    return limit;
}

// Returns whether `reach` stopped it, rather than an unsettled byte or the bounds.
static bool widen(struct span *span, struct span bounds, uint64_t reach, enum access_mode mode) {
    uint64_t low = span->start - min_u64(reach, span->start - bounds.start);
    uint64_t high = span->end + min_u64(reach, bounds.end - span->end);
    *span = (struct span){settled_start(span->start, low, mode), settled_end(span->end, high, mode)};
    return (span->start == low && low > bounds.start) || (span->end == high && high < bounds.end);
}

// A window that can still grow stays, so that over a few moves it comes to cover a whole array.
static struct span settled_span(const struct window *window, bool is_on_it, uint64_t address,
                                struct span bounds, enum access_mode mode) {
    const struct access_site *access_site = &ACCESS_SITES[window->access_site];
    uint64_t reach = (MIN_CELLS + (uint64_t)CELLS_PER_MISS * window->patience) * GRANULE;
    uint64_t start = window->start & ~WINDOW_STAMPS;
    struct span span = {start, start + window->width + access_site->size - 1};
    if (is_on_it && span.start >= bounds.start && span.end <= bounds.end) {
        bool can_grow = widen(&span, bounds, reach, mode);
        if (can_grow || (address >= span.start && address < span.end)) return span;
    }
    span = (struct span){address, address};
    widen(&span, bounds, reach, mode);
    return span;
}

void windows_move(struct window *window, uint64_t address) {
    uint32_t id = window - WINDOWS;
    uint64_t size = ACCESS_SITES[window->access_site].size;
    judge(window);
    struct span span;
    struct object *object = address_map_extent(address, &span);
    bool is_on_it = WINDOW_LINKS[id].slot == object_slot(object);
    enum access_mode mode = ACCESS_SITES[window->access_site].mode;
    if (has_byte_states(object->kind)) span = settled_span(window, is_on_it, address, span, mode);
    span.end = min_u64(span.end, WINDOW_STAMPS);  // The memory that no object holds reaches beyond.
    if (span.start >= span.end || span.end - span.start < size) return;
    if (is_on_it) {
        hand_over_hits(window, object);
    } else {
        close_window(id);
        open_window(id, object);
    }
    window->start =
        span.start ^ (mode & MODE_WRITE && object->flags & OBJECT_HOLDS_STACK ? WINDOW_STAMPS : 0);
    window->width = span.end - span.start - size + 1;
}

void windows_close_on(struct object *object) {
    while (object->flags & OBJECT_HAS_WINDOWS) {
        uint32_t id = FIRST_WINDOWS[object_slot(object)];
        judge(&WINDOWS[id]);
        close_window(id);
    }
}

void windows_close_all(void) {
    for (uint32_t id = 1; opened_count > MAX_LISTED && id < WINDOW_COUNT; id++) close_window(id);
    for (uint32_t i = 0; opened_count <= MAX_LISTED && i < opened_count; i++) close_window(opened[i]);
    opened_count = 0;
}
