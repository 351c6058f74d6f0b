#include "memq/tool/heap/quarantine.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/tool/heap/backing.h"
#include "memq/tool/heap/slab_memory.h"

enum {
    // Sweeps wait for this much, which saves system calls and spares a read that comes just after its free.
    SWEEP_BYTES = 512 << 10,
    // A page fault takes as long as some 600 of the program's instructions, so this allows them 5% of the
    // time.
    INSTRUCTIONS_PER_PAGE = 12000,
    MAX_RESIDENT_BYTES = 24 << 20,  // Past this, pages go back whatever it costs.
};

struct quarantine heap_quarantine = {.volume = QUARANTINE_VOLUME};

static bool should_discard(const struct quarantined *entry) {
    if (heap_quarantine.resident_bytes > MAX_RESIDENT_BYTES) return true;
    uint64_t paid_until = heap_quarantine.paid_until + entry->size / ARENA_PAGE * INSTRUCTIONS_PER_PAGE;
    if (paid_until > NOW->clock) return false;
    heap_quarantine.paid_until = paid_until;
    return true;
}

static void sweep(void) {
    struct span run = {0};
    for (struct quarantined *entry = heap_quarantine.unswept; entry; entry = entry->newer) {
        if (!entry->is_resident || !should_discard(entry)) continue;
        entry->is_resident = false;
        heap_quarantine.resident_bytes -= entry->size;
        if (entry->address != run.end) {
            backing_discard(run.start, run.end);
            run.start = entry->address;
        }
        run.end = entry->address + entry->size;
    }
    backing_discard(run.start, run.end);
    heap_quarantine.unswept = NULL;
    heap_quarantine.unswept_bytes = 0;
}

void quarantine_add(uint64_t address, uint64_t size, uint64_t due, enum quarantined_kind kind) {
    if (heap_quarantine.unswept_bytes >= SWEEP_BYTES) sweep();
    struct quarantined *entry = arena_allocate(sizeof *entry);
    *entry = (struct quarantined){NULL, address, size, due, kind, .is_resident = kind < QUARANTINED_GAPS};
    *(heap_quarantine.oldest ? &heap_quarantine.newest->newer : &heap_quarantine.oldest) = entry;
    heap_quarantine.newest = entry;
    if (!heap_quarantine.unswept) heap_quarantine.unswept = entry;
    heap_quarantine.unswept_bytes += size;
    if (entry->is_resident) heap_quarantine.resident_bytes += size;
}

void quarantine_release_due(void) {
    for (struct quarantined *entry;
         (entry = heap_quarantine.oldest) && entry->due <= heap_quarantine.freed_bytes;) {
        heap_quarantine.oldest = entry->newer;
        if (entry->is_resident) heap_quarantine.resident_bytes -= entry->size;
        if (entry == heap_quarantine.unswept) {
            heap_quarantine.unswept = entry->newer;
            heap_quarantine.unswept_bytes -= entry->size;
        }
        if (entry->kind == QUARANTINED_BLOCK)
            backing_release(entry->address);
        else if (entry->kind == QUARANTINED_REMNANT)
            slab_memory_recycle_remnant(entry->address);
        else
            slab_memory_recycle(entry->address);
        arena_release(entry, sizeof *entry);
    }
}

void quarantine_flush(void) {
    heap_quarantine.freed_bytes += heap_quarantine.volume;
    quarantine_release_due();
}
