// The shadow of --collect=loops: when each byte was last written and read, and by whom.
//
// The bytes of an aligned word share one trace until an access cuts the word into runs, and a write joins
// the runs that it covers. A sheet begins with a trace for each word of 1 KiB, and is split in two, each with
// twice the grain, when a run begins between its traces. So memory used by words costs 2 bytes per byte, by
// ints 4, and by single bytes 16.
//
// The server never reads traces, so they lie in private memory, where huge pages spare most TLB misses.
#ifndef MEMQ_ANALYSES_LOOPS_TRACES_H
#define MEMQ_ANALYSES_LOOPS_TRACES_H

#include "memq/analyses/loops/state.h"

#define TRACE_BOOKS REGION(struct trace_book *, REGION_LOOP_BOOKS)
#define TRACES ((struct trace *)(REGION_ADDRESS(REGION_LOOP_TRACES) / HUGE_PAGE * HUGE_PAGE + HUGE_PAGE))

enum { WORD = 8, WORD_LOG2 = 3, SHEET_TRACES = 128, BOOK_SPAN = 1 << 16, HUGE_PAGE = 2 << 20 };

// A stamp is a tick above an actor. Actor 0 keeps the time of an access to an object that is gone.
static inline uint64_t stamp_tick(uint64_t stamp) { return stamp >> ACTOR_BITS; }
static inline uint32_t stamp_actor(uint64_t stamp) { return stamp % MAX_ACTORS; }

struct trace {
    uint64_t written;
    uint64_t read;  // since then, or 0
};

struct sheet {
    uint32_t grain : 2;   // log2 of the bytes for each trace
    uint32_t index : 30;  // 0 for none
};

struct trace_book {
    struct sheet sheets[BOOK_SPAN / SHEET_TRACES];  // one of a coarse grain appears several times
    uint8_t cuts[BOOK_SPAN / WORD];                 // a bit for each byte but the first at which a run begins
};

// Supplied by the program that records: maps zeroed private memory, or does not return.
void traces_host_map(uint64_t address, uint64_t size);

void traces_init(void);

hot_inline struct sheet *traces_sheet(struct trace_book *book, uint64_t address) {
    return &book->sheets[address % BOOK_SPAN / SHEET_TRACES];
}

struct trace_book *traces_add(uint64_t address);

// The book of `address`, with a sheet for it.
hot_inline struct trace_book *traces_book(uint64_t address) {
    struct trace_book *book = likely(address < DIRECTORY_LIMIT) ? TRACE_BOOKS[address / BOOK_SPAN] : NULL;
    return likely(book && traces_sheet(book, address)->index) ? book : traces_add(address);
}

// The trace of the run that begins at `address`.
hot_inline struct trace *traces_at(struct trace_book *book, uint64_t address) {
    struct sheet sheet = *traces_sheet(book, address);
    return &TRACES[(uint64_t)sheet.index * SHEET_TRACES + (address >> sheet.grain) % SHEET_TRACES];
}

// From `address` on, the bits of the bytes at which its word's runs begin, and one for the word's end.
hot_inline unsigned traces_edges(const struct trace_book *book, uint64_t address) {
    return (book->cuts[address % BOOK_SPAN / WORD] | 1 | 1 << WORD) >> address % WORD;
}

hot_inline unsigned traces_run_size(const struct trace_book *book, uint64_t address) {
    return __builtin_ctz(traces_edges(book, address) >> 1) + 1;
}

void traces_cut(struct trace_book *book, uint64_t address);

// Makes runs begin at `start` and at `end`, or at the end of its word if that comes first. Returns which.
hot_inline uint64_t traces_isolate(struct trace_book *book, uint64_t start, uint64_t end) {
    end = min_u64(end, round_up(start + 1, WORD));
    if (!(traces_edges(book, start) & 1)) traces_cut(book, start);
    if (!(traces_edges(book, start) >> (end - start) & 1)) traces_cut(book, end);
    return end;
}

// Makes one run of those that have been isolated, with the trace of the first.
hot_inline void traces_join(struct trace_book *book, uint64_t start, uint64_t end) {
    book->cuts[start % BOOK_SPAN / WORD] &= ~(((1U << (end - start)) - 2) << start % WORD);
}

#endif
