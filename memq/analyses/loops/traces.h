// The shadow of --collect=loops: when each byte was last written and read, and by whom.
//
// The bytes of an aligned word share one trace until an access cuts the word into runs, and a write joins
// the runs that it covers. A page has a plane of traces for each offset at which one of its runs has begun,
// so memory used by words costs 2 bytes per byte, by ints 4, and by single bytes 16.
#ifndef MEMQ_ANALYSES_LOOPS_TRACES_H
#define MEMQ_ANALYSES_LOOPS_TRACES_H

#include "memq/analyses/loops/state.h"

enum { WORD = 8, TRACE_PAGE_SPAN = 1024, TRACE_BOOK_SPAN = 1 << 20 };
enum { WORDS_PER_PAGE = TRACE_PAGE_SPAN / WORD, PAGES_PER_BOOK = TRACE_BOOK_SPAN / TRACE_PAGE_SPAN };

// A stamp is a tick above an actor. Actor 0 keeps the time of an access to an object that is gone.
static inline uint64_t stamp_tick(uint64_t stamp) { return stamp >> ACTOR_BITS; }
static inline uint32_t stamp_actor(uint64_t stamp) { return stamp % MAX_ACTORS; }

struct trace {
    uint64_t written;
    uint64_t read;  // since then, or 0
};

struct trace_page {
    struct trace *planes[WORD];
    uint8_t cuts[WORDS_PER_PAGE];  // a bit for each byte but the first at which a run begins
};

#define TRACE_BOOKS REGION(struct trace_page **, REGION_LOOP_BOOKS)

void traces_init(void);

struct trace_page *traces_add_page(uint64_t address);

hot_inline struct trace_page *traces_page(uint64_t address) {
    struct trace_page **book =
        likely(address < DIRECTORY_LIMIT) ? TRACE_BOOKS[address / TRACE_BOOK_SPAN] : NULL;
    struct trace_page *page = likely(book) ? book[address / TRACE_PAGE_SPAN % PAGES_PER_BOOK] : NULL;
    return likely(page) ? page : traces_add_page(address);
}

// The bits of the bytes at which a word's runs begin, and one for its end.
hot_inline unsigned traces_edges(const struct trace_page *page, unsigned word) {
    return page->cuts[word] | 1 | 1 << WORD;
}

// Makes a run begin at `offset` of a word, or end there.
void traces_cut(struct trace_page *page, unsigned word, unsigned offset);

#endif
