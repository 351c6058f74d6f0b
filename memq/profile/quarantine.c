#include "memq/profile/quarantine.h"

#include "memq/profile/heap.h"
#include "memq/profile/profile.h"

#define QUARANTINE (&PROFILE->quarantine)

enum {
    // Sweeps wait for this much, which saves system calls and spares a read that comes just after its free.
    SWEEP_BYTES = 512 << 10,
    // A page fault takes as long as some 600 of the program's instructions, so this allows them 5% of the
    // time.
    INSTRUCTIONS_PER_PAGE = 12000,
    MAX_RESIDENT_BYTES = 24 << 20,  // Past this, pages go back whatever it costs.
};

static bool should_discard(const struct quarantined *entry) {
    if (QUARANTINE->resident_bytes > MAX_RESIDENT_BYTES) return true;
    uint64_t paid_until = QUARANTINE->paid_until + entry->size / ARENA_PAGE * INSTRUCTIONS_PER_PAGE;
    if (paid_until > PROFILE->clock) return false;
    QUARANTINE->paid_until = paid_until;
    return true;
}

static void sweep(void) {
    struct span run = {0};
    for (struct quarantined *entry = QUARANTINE->unswept; entry; entry = entry->newer) {
        if (!should_discard(entry)) continue;
        entry->is_resident = false;
        QUARANTINE->resident_bytes -= entry->size;
        if (entry->address != run.end) {
            heap_host_discard(run.start, run.end);
            run.start = entry->address;
        }
        run.end = entry->address + entry->size;
    }
    heap_host_discard(run.start, run.end);
    QUARANTINE->unswept = NULL;
    QUARANTINE->unswept_bytes = 0;
}

void quarantine_add(uint64_t address, uint64_t size, uint64_t due, bool is_slab) {
    if (QUARANTINE->unswept_bytes >= SWEEP_BYTES) sweep();
    struct quarantined *entry = arena_allocate(sizeof *entry);
    *entry = (struct quarantined){NULL, address, size, due, is_slab, .is_resident = true};
    *(QUARANTINE->oldest ? &QUARANTINE->newest->newer : &QUARANTINE->oldest) = entry;
    QUARANTINE->newest = entry;
    if (!QUARANTINE->unswept) QUARANTINE->unswept = entry;
    QUARANTINE->unswept_bytes += size;
    QUARANTINE->resident_bytes += size;
}

void quarantine_release_due(void) {
    for (struct quarantined *entry; (entry = QUARANTINE->oldest) && entry->due <= QUARANTINE->freed_bytes;) {
        QUARANTINE->oldest = entry->newer;
        if (entry->is_resident) QUARANTINE->resident_bytes -= entry->size;
        if (entry == QUARANTINE->unswept) {
            QUARANTINE->unswept = entry->newer;
            QUARANTINE->unswept_bytes -= entry->size;
        }
        if (entry->is_slab)
            slabs_recycle(entry->address);
        else
            heap_host_release(entry->address);
        arena_release(entry, sizeof *entry);
    }
}

void quarantine_flush(void) {
    QUARANTINE->freed_bytes += QUARANTINE->volume;
    quarantine_release_due();
}
