// Which of the program's pages are in memory, by the kernel's /proc/PID/smaps and pagemap.
#pragma once

#include "memq/tables/base/keys.h"

// What the kernel's name and place for an area say that it is.
enum area_use { AREA_ANONYMOUS, AREA_STACK, AREA_FILE, AREA_OF_MEMQ, AREA_SPECIAL };

enum { PAGES_PER_CHUNK = 512 };

struct resident_area {
    uint64_t start, end;
    uint64_t unclaimed_bytes;  // of those that are resident
    enum area_use use;
};

struct page_chunk {
    bool is_read;
    uint64_t present[PAGES_PER_CHUNK / 64];
};

struct resident_areas {
    ARRAY(struct resident_area) list;  // in order; empty if the kernel would not tell
    ARRAY(struct page_chunk) chunks;
    struct key_index chunk_index;
    bool has_failed;  // memory ran out
};

// Call it at the start: a program that changes its user may no longer be opened.
void areas_open(void);

// False when memory runs out.
bool areas_read(struct resident_areas *areas);
void areas_deinit(struct resident_areas *areas);

// The bytes of [start, end) that lie on pages in memory, by pagemap alone.
uint64_t areas_present_bytes(struct resident_areas *areas, uint64_t start, uint64_t end);

// The same for a range that may be vast. They are taken out of their areas' `unclaimed_bytes`.
uint64_t areas_claim(struct resident_areas *areas, uint64_t start, uint64_t end);

// The most that the process has had resident, memq's pages included; or 0.
uint64_t areas_high_water_mark(void);
