#include "memq/analyses/loops/tool/shadow.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/shadow/write/contents.h"

enum { SHADOW_PAGE_BYTES = PAGE_HISTORIES * sizeof(struct history), FULL_SPAN = PAGE_HISTORIES * WORD };

static struct map far_tables;
static uint64_t used = SHADOW_PAGE_BYTES, mapped;

// Returns its index in the region, counted in shadow pages.
static uint32_t allocate(uint64_t size) {
    uint32_t index = used / SHADOW_PAGE_BYTES;
    used += round_up(size, SHADOW_PAGE_BYTES);
    private_region_grow(HISTORIES, &mapped, used);
    return index;
}

static struct page_table *find_table(uint64_t address) {
    uint64_t index = address / TABLE_SPAN;
    return address < DIRECTORY_LIMIT ? PAGE_TABLES[index] : (struct page_table *)map_get(&far_tables, index);
}

static void place_page(struct page_table *table, uint64_t start, struct shadow_page page) {
    for (unsigned i = 0; i < 1U << page.scale; i++) page_entry(table, start)[i] = page;
}

static struct page_table *table_with_page(uint64_t address) {
    struct page_table *table = find_table(address);
    if (!table) {
        table = (struct page_table *)&HISTORIES[(uint64_t)allocate(sizeof *table) * PAGE_HISTORIES];
        if (address < DIRECTORY_LIMIT)
            PAGE_TABLES[address / TABLE_SPAN] = table;
        else
            *map_at(&far_tables, address / TABLE_SPAN) = (uint64_t)table;
    }
    if (!page_entry(table, address)->index)
        place_page(table, round_down(address, FULL_SPAN),
                   (struct shadow_page){WORD_LOG2, allocate(SHADOW_PAGE_BYTES)});
    return table;
}

static void split_page(struct page_table *table, uint64_t address) {
    struct shadow_page page = *page_entry(table, address);
    uint64_t span = (uint64_t)PAGE_HISTORIES << page.scale, start = round_down(address, span);
    place_page(table, start, (struct shadow_page){page.scale - 1, page.index});
    place_page(table, start + span / 2, (struct shadow_page){page.scale - 1, allocate(SHADOW_PAGE_BYTES)});
    const struct history *old = page_history(page, start);
    for (uint64_t i = PAGE_HISTORIES; i--;) {
        uint64_t pair_address = start + (i << page.scale);
        struct history *pair = page_history(*page_entry(table, pair_address), pair_address);
        pair[0] = old[i];
        pair[1] = (struct history){0};
    }
}

struct shadow_page page_prepare(uint64_t address, unsigned offset) {
    struct page_table *table = table_with_page(address);
    while (offset % (1U << page_entry(table, address)->scale)) split_page(table, address);
    return *page_entry(table, address);
}

// Skips `address` over memory that has no shadow. Returns where the shadowed stretch ends, or 0 at `end`.
static uint64_t next_shadowed(uint64_t *address, uint64_t end) {
    while (*address < end) {
        struct page_table *table = find_table(*address);
        if (table && page_entry(table, *address)->index)
            return min_u64(end, round_up(*address + 1, FULL_SPAN));
        *address = round_up(*address + 1, table ? FULL_SPAN : TABLE_SPAN);
    }
    return 0;
}

hot_inline void for_each_run(uint64_t start, uint64_t end, uint64_t shift,
                             void (*visit)(struct history *history, uint64_t shifted_address)) {
    for (uint64_t stop; (stop = next_shadowed(&start, end)); start = stop) {
        for (uint64_t base = round_down(start, WORD); base < stop; base += WORD) {
            unsigned offset = max_u64(start, base) - base, last = min_u64(stop - base, WORD);
            struct word word = word_isolate(base, offset, last);
            while (offset < last) {
                struct history *history = word_run(word, offset);
                uint64_t address = base + offset;
                offset += history_size(history);
                visit(history, address + shift);
            }
        }
    }
}

// A new object depends on nothing that was there before. It keeps the tick, so no working set counts it
// twice.
hot_inline void forget_run(struct history *history, uint64_t address) {
    (void)address;
    uint64_t tick = round_down(max_u64(history->written, history->read), TICK);
    *history = (struct history){.written = tick | size_bits(history_size(history))};
}

static void forget(uint64_t start, uint64_t end) { for_each_run(start, end, 0, forget_run); }

static void copy_run(struct history *source, uint64_t to) {
    struct history history = *source;
    if (!accessor_at(history.written) && !history.read) return;
    unsigned start = to % WORD, end = start + history_size(&history);
    word_join(word_isolate(to - start, start, end), start, end, history);
}

static void copy(uint64_t to, uint64_t from, uint64_t size) {
    for_each_run(from, from + size, to - from, copy_run);
}

void loop_shadow_init(void) {
    static struct contents_observer observer = {.on_renewed = forget, .on_moved = copy};
    contents_observe(&observer);
    arena_extend(REGION_LOOP_PAGE_TABLES, DIRECTORY_LIMIT / TABLE_SPAN * sizeof(void *));
}
