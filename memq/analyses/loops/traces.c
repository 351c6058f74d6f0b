#include "memq/analyses/loops/traces.h"

#include "memq/profile/contents.h"

static struct map far_books;

static struct trace_page **find_book(uint64_t address) {
    uint64_t index = address / TRACE_BOOK_SPAN;
    return address < DIRECTORY_LIMIT ? TRACE_BOOKS[index] : (struct trace_page **)map_get(&far_books, index);
}

static struct trace *new_plane(void) {
    return arena_extend(REGION_LOOP_TRACES, WORDS_PER_PAGE * sizeof(struct trace));
}

struct trace_page *traces_add_page(uint64_t address) {
    struct trace_page **book = find_book(address);
    if (!book) {
        book = arena_extend(REGION_LOOP_TRACES, PAGES_PER_BOOK * sizeof(void *));
        if (address < DIRECTORY_LIMIT)
            TRACE_BOOKS[address / TRACE_BOOK_SPAN] = book;
        else
            *map_at(&far_books, address / TRACE_BOOK_SPAN) = (uint64_t)book;
    }
    struct trace_page **page = &book[address / TRACE_PAGE_SPAN % PAGES_PER_BOOK];
    if (!*page) {
        *page = arena_extend(REGION_LOOP_TRACES, sizeof **page);
        (*page)->planes[0] = new_plane();
    }
    return *page;
}

void traces_cut(struct trace_page *page, unsigned word, unsigned offset) {
    unsigned edges = traces_edges(page, word);
    if (edges >> offset & 1) return;
    if (!page->planes[offset]) page->planes[offset] = new_plane();
    page->planes[offset][word] = page->planes[floor_log2(edges % (1U << offset))][word];
    page->cuts[word] |= 1 << offset;
}

// The page of the first address from `*address` up to `end` that has one, or NULL.
static struct trace_page *next_page(uint64_t *address, uint64_t end) {
    while (*address < end) {
        struct trace_page **book = find_book(*address);
        struct trace_page *page = book ? book[*address / TRACE_PAGE_SPAN % PAGES_PER_BOOK] : NULL;
        if (page) return page;
        *address = round_up(*address + 1, book ? TRACE_PAGE_SPAN : TRACE_BOOK_SPAN);
    }
    return NULL;
}

// Calls `visit` for each run in [start, end) that has a trace.
hot_inline void each_run(uint64_t start, uint64_t end, uint64_t argument,
                         void (*visit)(struct trace *, struct span, uint64_t)) {
    for (struct trace_page *page; (page = next_page(&start, end));) {
        for (uint64_t stop = min_u64(end, round_up(start + 1, TRACE_PAGE_SPAN)); start < stop;) {
            unsigned word = start / WORD % WORDS_PER_PAGE, offset = start % WORD;
            if (offset) traces_cut(page, word, offset);
            if (stop - start < WORD - offset) traces_cut(page, word, stop % WORD);
            unsigned size = __builtin_ctz(traces_edges(page, word) >> offset >> 1) + 1;
            visit(&page->planes[offset][word], (struct span){start, start + size}, argument);
            start += size;
        }
    }
}

static void forget_run(struct trace *trace, struct span run, uint64_t unused) {
    (void)run, (void)unused;
    *trace = (struct trace){.written = round_down(max_u64(trace->written, trace->read), MAX_ACTORS)};
}

// A new object depends on nothing that was there before, but adds to no working set that has its bytes.
static void forget(uint64_t start, uint64_t end) { each_run(start, end, 0, forget_run); }

static void copy_run(struct trace *trace, struct span run, uint64_t distance) {
    if (!stamp_actor(trace->written) && !trace->read) return;
    uint64_t to = run.start + distance;
    struct trace_page *page = traces_page(to);
    unsigned word = to / WORD % WORDS_PER_PAGE, first = to % WORD, end = first + run.end - run.start;
    traces_cut(page, word, first);
    traces_cut(page, word, end);
    page->cuts[word] &= ~((1U << end) - (2U << first));
    page->planes[first][word] = *trace;
}

static void copy(uint64_t to, uint64_t from, uint64_t size) {
    each_run(from, from + size, to - from, copy_run);
}

void traces_init(void) {
    static struct contents_observer observer = {.on_renewed = forget, .on_moved = copy};
    contents_observe(&observer);
    arena_extend(REGION_LOOP_BOOKS, DIRECTORY_LIMIT / TRACE_BOOK_SPAN * sizeof *TRACE_BOOKS);
}
