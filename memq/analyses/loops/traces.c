#include "memq/analyses/loops/traces.h"

#include "memq/profile/contents.h"

enum { SHEET_BYTES = SHEET_TRACES * sizeof(struct trace), FULL_SPAN = SHEET_TRACES * WORD };

static struct map far_books;
static uint64_t used = SHEET_BYTES, mapped;

// Returns the index of the first sheet that the memory takes up.
static uint32_t allocate(uint64_t size) {
    uint32_t index = used / SHEET_BYTES;
    used += round_up(size, SHEET_BYTES);
    if (used > mapped) {
        uint64_t more = round_up(max_u64(mapped / 4, 1), HUGE_PAGE);
        traces_host_map((uint64_t)TRACES + mapped, more);
        mapped += more;
    }
    return index;
}

static struct trace_book *find_book(uint64_t address) {
    uint64_t index = address / BOOK_SPAN;
    return address < DIRECTORY_LIMIT ? TRACE_BOOKS[index] : (struct trace_book *)map_get(&far_books, index);
}

static void place_sheet(struct trace_book *book, uint64_t start, struct sheet sheet) {
    for (unsigned i = 0; i < 1U << sheet.grain; i++) traces_sheet(book, start)[i] = sheet;
}

struct trace_book *traces_add(uint64_t address) {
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
    const struct trace *old = traces_at(book, start);
    for (uint64_t i = SHEET_TRACES; i--;) *traces_at(book, start + (i << sheet.grain)) = old[i];
}

void traces_cut(struct trace_book *book, uint64_t address) {
    while (address % (1U << traces_sheet(book, address)->grain)) split_sheet(book, address);
    uint64_t start = address;
    while (!(traces_edges(book, start) & 1)) start--;
    *traces_at(book, address) = *traces_at(book, start);
    book->cuts[address % BOOK_SPAN / WORD] |= 1 << address % WORD;
}

// The book of the first address from `*address` up to `end` that has a sheet, or NULL.
static struct trace_book *next_book(uint64_t *address, uint64_t end) {
    while (*address < end) {
        struct trace_book *book = find_book(*address);
        if (book && traces_sheet(book, *address)->index) return book;
        *address = round_up(*address + 1, book ? FULL_SPAN : BOOK_SPAN);
    }
    return NULL;
}

// A new object depends on nothing that was there before, but adds to no working set that has its bytes.
static void forget(uint64_t start, uint64_t end) {
    for (struct trace_book *book; (book = next_book(&start, end));) {
        for (uint64_t stop = traces_isolate(book, start, end); start < stop;
             start += traces_run_size(book, start)) {
            struct trace *trace = traces_at(book, start);
            *trace = (struct trace){.written = round_down(max_u64(trace->written, trace->read), MAX_ACTORS)};
        }
    }
}

static void copy_run(uint64_t to, struct trace trace, unsigned size) {
    if (!stamp_actor(trace.written) && !trace.read) return;
    struct trace_book *book = traces_book(to);
    traces_join(book, to, traces_isolate(book, to, to + size));
    *traces_at(book, to) = trace;
}

static void copy(uint64_t to, uint64_t from, uint64_t size) {
    uint64_t start = from, end = from + size;
    for (struct trace_book *book; (book = next_book(&start, end));)
        for (uint64_t stop = traces_isolate(book, start, end); start < stop;
             start += traces_run_size(book, start))
            copy_run(to + (start - from), *traces_at(book, start), traces_run_size(book, start));
}

void traces_init(void) {
    static struct contents_observer observer = {.on_renewed = forget, .on_moved = copy};
    contents_observe(&observer);
    arena_extend(REGION_LOOP_BOOKS, DIRECTORY_LIMIT / BOOK_SPAN * sizeof(void *));
}
