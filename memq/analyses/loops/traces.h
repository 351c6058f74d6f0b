// The shadow of --collect=loops: when each byte was last written and read, and by whom.
//
// The bytes of an aligned word share one trace until an access cuts the word into runs, and a write joins
// the runs that it covers. A sheet begins with a trace for each word of 1 KiB, and is split in two, each with
// twice the grain, when a run begins between its traces. So memory used by words costs 2 bytes per byte, by
// ints 4, and by single bytes 16.
#ifndef MEMQ_ANALYSES_LOOPS_TRACES_H
#define MEMQ_ANALYSES_LOOPS_TRACES_H

#include "memq/analyses/loops/state.h"
#include "memq/recording/arena/write/private_region.h"
#include "memq/recording/shadow/shadow.h"

#define TRACE_BOOKS REGION(struct trace_book *, REGION_LOOP_BOOKS)
#define TRACES PRIVATE_REGION(struct trace, REGION_LOOP_TRACES)

enum { WORD = 8, WORD_LOG2 = 3, SHEET_TRACES = 128, BOOK_SPAN = 1 << 16 };

// Both are stamps. Actor 0 keeps the time of an access to an object that is gone.
struct trace {
    uint64_t written;  // with the run's shortfall; all zero within a run
    uint64_t read;     // since then, or 0
};

// How far a run's size falls short of a word, as the bits of a stamp between its tick and its actor.
static inline uint64_t shortfall_of(unsigned size) { return (uint64_t)(WORD - size) << ACTOR_BITS; }

static inline unsigned trace_size(const struct trace *trace) {
    return WORD - (trace->written >> ACTOR_BITS) % WORD;
}

struct sheet {
    uint32_t grain : 2;   // log2 of the bytes for each trace
    uint32_t index : 30;  // 0 for none
};

struct trace_book {
    struct sheet sheets[BOOK_SPAN / SHEET_TRACES];  // one of a coarse grain appears several times
};

void traces_init(void);

// The traces of an aligned word.
struct word {
    struct trace *traces;
    unsigned grain;
};

hot_inline struct sheet *traces_sheet(struct trace_book *book, uint64_t address) {
    return &book->sheets[address % BOOK_SPAN / SHEET_TRACES];
}

// Its index is 0 if there is none, or if finding it takes more work.
hot_inline struct sheet traces_near_sheet(uint64_t address) {
    struct trace_book *book = likely(address < DIRECTORY_LIMIT) ? TRACE_BOOKS[address / BOOK_SPAN] : NULL;
    return likely(book) ? *traces_sheet(book, address) : (struct sheet){0};
}

hot_inline struct trace *sheet_trace(struct sheet sheet, uint64_t address) {
    return &TRACES[(uint64_t)sheet.index * SHEET_TRACES + (address >> sheet.grain) % SHEET_TRACES];
}

// The trace of exactly these bytes, or NULL if that takes more work. `size` is a power of two.
hot_inline struct trace *traces_find(uint64_t address, unsigned size) {
    if (unlikely(address & (-DIRECTORY_LIMIT | (size - 1)))) return NULL;
    struct trace_book *book = TRACE_BOOKS[address / BOOK_SPAN];
    if (unlikely(!book)) return NULL;
    struct sheet sheet = *traces_sheet(book, address);
    if (unlikely(!sheet.index)) return NULL;
    struct trace *trace = sheet_trace(sheet, address);
    return likely((trace->written & shortfall_of(1)) == shortfall_of(size)) ? trace : NULL;
}

// Makes a sheet for `address` if there is none, and splits it until its grain divides `offset`.
struct sheet traces_prepare_sheet(uint64_t address, unsigned offset);

// The run that begins at `offset`.
hot_inline struct trace *word_run(struct word word, unsigned offset) {
    return &word.traces[offset >> word.grain];
}

hot_inline struct trace trace_resized(struct trace trace, unsigned size) {
    return (struct trace){(trace.written & ~shortfall_of(1)) | shortfall_of(size), trace.read};
}

hot_inline void word_cut(struct word word, unsigned offset) {
    if (offset % WORD == 0 || word_run(word, offset)->written) return;
    struct trace *first = word_run(word, offset);
    while (--first > word.traces && !first->written) continue;
    unsigned kept = offset - ((first - word.traces) << word.grain);
    *word_run(word, offset) = trace_resized(*first, trace_size(first) - kept);
    *first = trace_resized(*first, kept);
}

// The word at `address`, with runs that begin at both offsets.
hot_inline struct word traces_isolate(uint64_t address, unsigned start, unsigned end) {
    struct sheet sheet = traces_near_sheet(address);
    if (unlikely(!sheet.index || (start | end) % (1U << sheet.grain)))
        sheet = traces_prepare_sheet(address, start | end);
    struct word word = {sheet_trace(sheet, address), sheet.grain};
    word_cut(word, start);
    word_cut(word, end);
    return word;
}

// Makes one run of those that have been isolated.
hot_inline void word_join(struct word word, unsigned start, unsigned end, struct trace trace) {
    for (struct trace *inner = word_run(word, end); --inner > word_run(word, start);) inner->written = 0;
    *word_run(word, start) = trace_resized(trace, end - start);
}

#endif
