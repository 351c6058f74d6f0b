// Keeps freed memory from being given out again at once. Otherwise a dangling pointer would lead to whichever
// block came next at its address, and that block could never be seen to leak.
//
// An address waits until the program has freed `volume` more bytes. Meanwhile its pages are given back to the
// kernel, as far as the page faults that follow stay a small part of the run's time.
#pragma once

#include "memq/recording/arena/basics.h"

enum { QUARANTINE_VOLUME = 20000000 };  // Memcheck's default

enum quarantined_kind {
    QUARANTINED_BLOCK,  // a large one
    QUARANTINED_SLAB,
    // These two share their pages with blocks that live.
    QUARANTINED_GAPS,  // A slab with remnants: see slab_memory.h.
    QUARANTINED_REMNANT,
};

struct quarantined {
    struct quarantined *newer;
    uint64_t address, size;
    uint64_t due;
    enum quarantined_kind kind : 8;
    bool is_resident;
};

struct quarantine {
    uint64_t volume;       // 0 for a heap that holds freed blocks back by itself
    uint64_t freed_bytes;  // so far
    struct quarantined *oldest, *newest;
    struct quarantined *unswept;  // from this one on, none has had the chance to lose its pages
    uint64_t unswept_bytes, resident_bytes;
    uint64_t paid_until;  // the time by which the pages given back so far are paid for
};

extern struct quarantine heap_quarantine;

// Counts a freed block, and returns when its address is due to be given out again.
hot_inline uint64_t quarantine_count(uint64_t size) {
    return (heap_quarantine.freed_bytes += size) + heap_quarantine.volume;
}

void quarantine_add(uint64_t address, uint64_t size, uint64_t due, enum quarantined_kind kind);

// Hands what is due back to the slabs and to Valgrind's allocator.
void quarantine_release_due(void);

// For when memory has run out: makes everything due, and releases it.
void quarantine_flush(void);
