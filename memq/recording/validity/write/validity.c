#include "memq/recording/validity/write/validity.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/write/event.h"

// Pinned pages lie in groups, in the order of their addresses. The skew keeps a group's edge away from the
// round addresses at which stacks begin.
enum { PAGES_PER_GROUP = 64, GROUP_SKEW = 27 };

static struct map groups;  // the first page of each
static uint32_t first_free;

static uint32_t add_pages(uint32_t count) {
    arena_extend(REGION_VALIDITY_STATES, count * VALIDITY_PAGE_SIZE);
    return (struct validity_page *)arena_extend(REGION_VALIDITY_PAGES, count * sizeof *VALIDITY_PAGES) -
           VALIDITY_PAGES;
}

hot_inline void blend(uint8_t *states, uint8_t mask, uint8_t pattern) {
    *states = (*states & ~mask) | (pattern & mask);
}

// Within one page.
hot_inline void fill(uint32_t page, uint64_t start, uint64_t size, enum validity_state state) {
    uint64_t pattern = validity_pattern(state);
    uint8_t *states = validity_states_in(page, start);
    for (; unlikely(start % STATES_PER_BYTE) && size; size--) {
        blend(states, 3 << validity_shift(start), pattern);
        states += ++start % STATES_PER_BYTE == 0;
    }
    for (; size >= 32; size -= 32, states += sizeof(uint64_t)) *(uint64_t *)states = pattern;
    if (size & 16) *(uint32_t *)states = pattern, states += sizeof(uint32_t);
    if (size & 8) *(uint16_t *)states = pattern, states += sizeof(uint16_t);
    if (size & 4) *states++ = pattern;
    if (size & 3) blend(states, (1U << 2 * (size & 3)) - 1, pattern);
}

static uint32_t uniform_page(enum validity_state state) {
    return state == BYTE_DEFINED     ? PAGE_DEFINED
           : state == BYTE_UNDEFINED ? PAGE_UNDEFINED
                                     : PAGE_INACCESSIBLE;
}

static void keep_counts(const struct object_record *record, uint32_t position) {
    arena_reserve(REGION_FREED_VALIDITY, (position + 1ULL) * sizeof *FREED_VALIDITY);
    if (record->has_states)
        FREED_VALIDITY[position] = validity_count(record->address, record->address + record->size);
}

void validity_init(void) {
    arena_extend(REGION_VALIDITY_DIRECTORY, VALIDITY_NEAR_LIMIT / VALIDITY_SPAN * sizeof *VALIDITY_DIRECTORY);
    add_pages(FIRST_OWN_PAGE);
    fill(PAGE_INACCESSIBLE, 0, VALIDITY_SPAN, BYTE_INACCESSIBLE);
    fill(PAGE_DEFINED, 0, VALIDITY_SPAN, BYTE_DEFINED);
    heap_hooks.keep_with_record = keep_counts;
    ARENA_ADD_ROOT(struct validity, REGION_VALIDITY);
}

hot_inline struct validity_entry *entry_of(uint64_t address) {
    if (likely(address < VALIDITY_NEAR_LIMIT)) return &VALIDITY_DIRECTORY[address / VALIDITY_SPAN];
    uint64_t *directory = map_at(&VALIDITY->far_directories, address / VALIDITY_FAR_SPAN);
    if (!*directory)
        *directory = (uint64_t)arena_allocate(VALIDITY_FAR_SPAN / VALIDITY_SPAN * sizeof *VALIDITY_DIRECTORY);
    return validity_far_entry(address);
}

static void replace_page(struct validity_entry *entry, uint32_t page) {
    uint32_t old = entry->page;
    publish_fence();
    entry->page = page;
    if (old < FIRST_OWN_PAGE) return;
    VALIDITY_PAGES[old].next_free = first_free;
    first_free = old;
}

static void copy_states(uint32_t to, uint32_t from) {
    __builtin_memcpy(validity_states_in(to, 0), validity_states_in(from, 0), VALIDITY_PAGE_SIZE);
}

struct validity_entry *validity_own_entry(uint64_t address) {
    struct validity_entry *entry = entry_of(address);
    if (likely(entry->page >= FIRST_OWN_PAGE)) return entry;
    uint32_t page = first_free ? first_free : add_pages(1);
    first_free = VALIDITY_PAGES[page].next_free;
    copy_states(page, entry->page);
    replace_page(entry, page);
    return entry;
}

static __attribute__((noinline)) void set_anywhere(uint64_t start, uint64_t end, enum validity_state state) {
    for (uint64_t size; start < end; start += size) {
        if (state == BYTE_INACCESSIBLE && start >= VALIDITY_NEAR_LIMIT && !validity_far_entry(start)) {
            size = min_u64(end - start, VALIDITY_FAR_SPAN - start % VALIDITY_FAR_SPAN);
            continue;
        }
        size = min_u64(end - start, VALIDITY_SPAN - start % VALIDITY_SPAN);
        struct validity_entry *entry = entry_of(start);
        if (entry->page == uniform_page(state)) continue;
        if (size == VALIDITY_SPAN && !entry->is_pinned)
            replace_page(entry, uniform_page(state));
        else
            fill(validity_own_entry(start)->page, start, size, state);
    }
}

void validity_set(uint64_t start, uint64_t end, enum validity_state state) {
    bool is_in_one_page = start < VALIDITY_NEAR_LIMIT && (start ^ end) < VALIDITY_SPAN && start <= end;
    if (likely(is_in_one_page && validity_page_of(start) >= FIRST_OWN_PAGE))
        fill(validity_page_of(start), start, end - start, state);
    else
        set_anywhere(start, end, state);
}

void validity_replace(uint64_t start, uint64_t end, unsigned old_states, enum validity_state state) {
    for (uint64_t run_end; start < end; start = run_end) {
        enum validity_state old = validity_state_at(start);
        run_end = validity_skip(start, end, old);
        if (old != state && old_states & 1 << old) validity_set(start, run_end, state);
    }
}

void validity_note_write(uint64_t address, uint64_t size) {
    if (validity_is_recorded()) validity_set(address, address + size, BYTE_DEFINED);
}

static struct validity_detail *details_of(uint32_t page) {
    struct validity_detail **details = &VALIDITY_PAGES[page].details;
    if (unlikely(!*details))
        *details = arena_extend(REGION_VALIDITY_DETAILS, VALIDITY_SPAN / DETAIL_SPAN * sizeof **details);
    return *details;
}

void validity_set_bits(uint64_t address, const uint8_t *undefined_bits, size_t size, uint64_t origin) {
    for (size_t done = 0; done < size;) {
        uint64_t at = address + done;
        uint32_t page = validity_own_entry(at)->page;
        uint8_t *states = validity_states_in(page, at);
        unsigned mask = 0, pattern = 0;
        for (unsigned i = at % DETAIL_SPAN; i < DETAIL_SPAN && done < size; i++, done++) {
            mask |= 3 << 2 * i;
            pattern |= (undefined_bits[done] ? BYTE_DETAILED : BYTE_DEFINED) << 2 * i;
            if (!undefined_bits[done]) continue;
            struct validity_detail *detail = &details_of(page)[at % VALIDITY_SPAN / DETAIL_SPAN];
            detail->undefined_bits[i] = undefined_bits[done];
            detail->origin = origin + done - i;
        }
        publish_fence();
        blend(states, mask, pattern);
    }
}

void validity_copy(uint64_t to, uint64_t from, uint64_t size) {
    for (uint64_t done = 0, next; done < size; done = next) {
        uint64_t at = from + done;
        enum validity_state state = validity_state_at(at);
        next = validity_skip(at, from + size, state) - from;
        if (state != BYTE_DETAILED) {
            validity_set(to + done, to + next, state);
            continue;
        }
        const struct validity_detail *detail = validity_detail_at(at);
        unsigned first = at % DETAIL_SPAN;
        next = min_u64(next, done + DETAIL_SPAN - first);
        validity_set_bits(to + done, detail->undefined_bits + first, next - done, detail->origin + first);
    }
}

static uint64_t skewed(uint64_t address) { return address / VALIDITY_SPAN + GROUP_SKEW; }

static void pin_page(uint64_t address) {
    struct validity_entry *entry = entry_of(address);
    if (entry->is_pinned) return;
    uint64_t *first = map_at(&groups, skewed(address) / PAGES_PER_GROUP + 1);
    if (!*first) *first = add_pages(PAGES_PER_GROUP);
    uint32_t old = entry->page, page = *first + skewed(address) % PAGES_PER_GROUP;
    if (old != PAGE_UNDEFINED) copy_states(page, old);  // A new page is all zeros.
    VALIDITY_PAGES[page].details = VALIDITY_PAGES[old].details;
    replace_page(entry, page);
    VALIDITY_PAGES[old].details = NULL;
    entry->is_pinned = true;
}

uint8_t *validity_pin(uint64_t start, uint64_t end) {
    if (end <= start || skewed(start) / PAGES_PER_GROUP != skewed(end - 1) / PAGES_PER_GROUP) return NULL;
    for (uint64_t page = start / VALIDITY_SPAN; page <= (end - 1) / VALIDITY_SPAN; page++)
        pin_page(page * VALIDITY_SPAN);
    return validity_states_in(validity_page_of(start), start);
}
