#include "memq/analyses/loops/traces.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/shadow/write/contents.h"

enum { SHEET_BYTES = SHEET_TRACES * sizeof(struct trace), FULL_SPAN = SHEET_TRACES * WORD };

static struct map far_books;
static uint64_t used = SHEET_BYTES, mapped;

// Returns the index of the first sheet that the memory takes up.
static uint32_t allocate(uint64_t size) {
    uint32_t index = used / SHEET_BYTES;
    used += round_up(size, SHEET_BYTES);
    private_region_grow(TRACES, &mapped, used);
    return index;
}

static struct trace_book *find_book(uint64_t address) {
    uint64_t index = address / BOOK_SPAN;
    return address < DIRECTORY_LIMIT ? TRACE_BOOKS[index] : (struct trace_book *)map_get(&far_books, index);
}

static void place_sheet(struct trace_book *book, uint64_t start, struct sheet sheet) {
    for (unsigned i = 0; i < 1U << sheet.grain; i++) traces_sheet(book, start)[i] = sheet;
}

static struct trace_book *book_with_sheet(uint64_t address) {
    struct trace_book *book = find_book(address);
    if (!book) {
        book = (struct trace_book *)&TRACES[(uint64_t)allocate(sizeof *book) * SHEET_TRACES];
        if (address < DIRECTORY_LIMIT)
            TRACE_BOOKS[address / BOOK_SPAN] = book;
        else
            *map_at(&far_books, address / BOOK_SPAN) = (uint64_t)book;
    }
    if (!traces_sheet(book, address)->index)
        place_sheet(book, round_down(address, FULL_SPAN), (struct sheet){WORD_LOG2, allocate(SHEET_BYTES)});
    return book;
}

static void split_sheet(struct trace_book *book, uint64_t address) {
    struct sheet sheet = *traces_sheet(book, address);
    uint64_t span = (uint64_t)SHEET_TRACES << sheet.grain, start = round_down(address, span);
    place_sheet(book, start, (struct sheet){sheet.grain - 1, sheet.index});
    place_sheet(book, start + span / 2, (struct sheet){sheet.grain - 1, allocate(SHEET_BYTES)});
    const struct trace *old = sheet_trace(sheet, start);
    for (uint64_t i = SHEET_TRACES; i--;) {
        uint64_t pair_address = start + (i << sheet.grain);
        struct trace *pair = sheet_trace(*traces_sheet(book, pair_address), pair_address);
        pair[0] = old[i];
        pair[1] = (struct trace){0};
    }
}

struct sheet traces_prepare_sheet(uint64_t address, unsigned offset) {
    struct trace_book *book = book_with_sheet(address);
    while (offset % (1U << traces_sheet(book, address)->grain)) split_sheet(book, address);
    return *traces_sheet(book, address);
}

// Advances `address` to the first that has a sheet, and returns where that one's bytes before `end` end.
static uint64_t next_traced(uint64_t *address, uint64_t end) {
    while (*address < end) {
        struct trace_book *book = find_book(*address);
        if (book && traces_sheet(book, *address)->index)
            return min_u64(end, round_up(*address + 1, FULL_SPAN));
        *address = round_up(*address + 1, book ? FULL_SPAN : BOOK_SPAN);
    }
    return 0;
}

hot_inline void for_each_run(uint64_t start, uint64_t end, uint64_t shift,
                             void (*visit)(struct trace *trace, uint64_t shifted_address)) {
    for (uint64_t stop; (stop = next_traced(&start, end)); start = stop) {
        for (uint64_t base = round_down(start, WORD); base < stop; base += WORD) {
            unsigned offset = max_u64(start, base) - base, last = min_u64(stop - base, WORD);
            struct word word = traces_isolate(base, offset, last);
            while (offset < last) {
                struct trace *trace = word_run(word, offset);
                uint64_t address = base + offset;
                offset += trace_size(trace);
                visit(trace, address + shift);
            }
        }
    }
}

// A new object depends on nothing that was there before, but adds to no working set that has its bytes.
hot_inline void forget_run(struct trace *trace, uint64_t address) {
    (void)address;
    uint64_t tick = round_down(max_u64(trace->written, trace->read), TICK);
    *trace = (struct trace){.written = tick | shortfall_of(trace_size(trace))};
}

static void forget(uint64_t start, uint64_t end) { for_each_run(start, end, 0, forget_run); }

static void copy_run(struct trace *source, uint64_t to) {
    struct trace trace = *source;
    if (!stamp_actor(trace.written) && !trace.read) return;
    unsigned start = to % WORD, end = start + trace_size(&trace);
    word_join(traces_isolate(to - start, start, end), start, end, trace);
}

static void copy(uint64_t to, uint64_t from, uint64_t size) {
    for_each_run(from, from + size, to - from, copy_run);
}

void traces_init(void) {
    static struct contents_observer observer = {.on_renewed = forget, .on_moved = copy};
    contents_observe(&observer);
    arena_extend(REGION_LOOP_BOOKS, DIRECTORY_LIMIT / BOOK_SPAN * sizeof(void *));
}
