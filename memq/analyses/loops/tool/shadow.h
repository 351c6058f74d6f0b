// The shadow memory of --collect=loops: when each byte was last written and read, and by whom.
//
// The bytes of an aligned word share one history until a narrower access cuts the word into runs of bytes. A
// write joins the runs that it covers. A shadow page begins with one history for each word of 1 KiB. When a
// run needs a history in between, the page is split into two of twice the resolution. So memory that is used
// in words costs 2 bytes per byte, in ints 4, and in single bytes 16.
#pragma once

#include "memq/analyses/loops/state.h"
#include "memq/recording/arena/write/private_region.h"
#include "memq/recording/shadow/shadow.h"

#define PAGE_TABLES REGION(struct page_table *, REGION_LOOP_PAGE_TABLES)
#define HISTORIES PRIVATE_REGION(struct history, REGION_LOOP_SHADOW)

enum { WORD = 8, WORD_LOG2 = 3, PAGE_HISTORIES = 128, TABLE_SPAN = 1 << 16 };

// Both are timestamps. Accessor 0 stands for an access to an object that has since been freed.
struct history {
    uint64_t written;  // also holds the run's size; 0 in the middle of a run
    uint64_t read;     // since then, or 0
};

// A run's size, as the spare bits of a timestamp. They are 0 for a whole word.
static inline uint64_t size_bits(unsigned size) { return (uint64_t)(WORD - size) << ACCESSOR_BITS; }

static inline unsigned history_size(const struct history *history) {
    return WORD - (history->written >> ACCESSOR_BITS) % WORD;
}

struct shadow_page {
    uint32_t scale : 2;   // log2 of the bytes for each history
    uint32_t index : 30;  // 0 for none
};

struct page_table {
    struct shadow_page
        pages[TABLE_SPAN / PAGE_HISTORIES];  // A page that covers more bytes appears several times.
};

void loop_shadow_init(void);

// The histories of an aligned word.
struct word {
    struct history *histories;
    unsigned scale;
};

hot_inline struct shadow_page *page_entry(struct page_table *table, uint64_t address) {
    return &table->pages[address % TABLE_SPAN / PAGE_HISTORIES];
}

// Its index is 0 if there is none, or if finding it takes more work.
hot_inline struct shadow_page page_if_near(uint64_t address) {
    struct page_table *table = likely(address < DIRECTORY_LIMIT) ? PAGE_TABLES[address / TABLE_SPAN] : NULL;
    return likely(table) ? *page_entry(table, address) : (struct shadow_page){0};
}

hot_inline struct history *page_history(struct shadow_page page, uint64_t address) {
    return &HISTORIES[(uint64_t)page.index * PAGE_HISTORIES + (address >> page.scale) % PAGE_HISTORIES];
}

// The history of exactly these bytes, or NULL if that takes more work. `size` is a power of two.
hot_inline struct history *history_find(uint64_t address, unsigned size) {
    if (unlikely(address & (-DIRECTORY_LIMIT | (size - 1)))) return NULL;
    struct page_table *table = PAGE_TABLES[address / TABLE_SPAN];
    if (unlikely(!table)) return NULL;
    struct shadow_page page = *page_entry(table, address);
    if (unlikely(!page.index)) return NULL;
    struct history *history = page_history(page, address);
    return likely((history->written & size_bits(1)) == size_bits(size)) ? history : NULL;
}

// Makes a page for `address` if there is none, and splits it until a history begins at `offset` in each word.
struct shadow_page page_prepare(uint64_t address, unsigned offset);

// The run that begins at `offset`.
hot_inline struct history *word_run(struct word word, unsigned offset) {
    return &word.histories[offset >> word.scale];
}

hot_inline struct history history_resized(struct history history, unsigned size) {
    return (struct history){(history.written & ~size_bits(1)) | size_bits(size), history.read};
}

hot_inline void word_cut(struct word word, unsigned offset) {
    if (offset % WORD == 0 || word_run(word, offset)->written) return;
    struct history *first = word_run(word, offset);
    while (--first > word.histories && !first->written) continue;
    unsigned kept = offset - ((first - word.histories) << word.scale);
    *word_run(word, offset) = history_resized(*first, history_size(first) - kept);
    *first = history_resized(*first, kept);
}

// The word at `address`, with runs that begin at both offsets.
hot_inline struct word word_isolate(uint64_t address, unsigned start, unsigned end) {
    struct shadow_page page = page_if_near(address);
    if (unlikely(!page.index || (start | end) % (1U << page.scale)))
        page = page_prepare(address, start | end);
    struct word word = {page_history(page, address), page.scale};
    word_cut(word, start);
    word_cut(word, end);
    return word;
}

// Makes one run of those that have been isolated.
hot_inline void word_join(struct word word, unsigned start, unsigned end, struct history history) {
    for (struct history *inner = word_run(word, end); --inner > word_run(word, start);) inner->written = 0;
    *word_run(word, start) = history_resized(history, end - start);
}
