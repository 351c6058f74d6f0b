#include "memq/analyses/flow/shadow.h"

#include "memq/analyses/flow/pasts.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/shadow/write/contents.h"

static struct map far_chunks;

static uint32_t chunk_of(uint64_t address) {
    return likely(address < DIRECTORY_LIMIT) ? FLOW_DIRECTORY[address / CHUNK_SPAN]
                                             : map_get(&far_chunks, address / CHUNK_SPAN);
}

static uint32_t new_chunk(void) {
    static uint64_t count, mapped;
    arena_extend(REGION_FLOW_CHUNKS, CHUNK_SPAN / CACHE_LINE * sizeof *FLOW_LINES);
    private_region_grow(FLOW_SHADOW, &mapped, ++count * CHUNK_SPAN * sizeof *FLOW_SHADOW);
    return count - 1;
}

static uint32_t add_chunk(uint64_t address) {
    uint32_t chunk = new_chunk();
    if (address < DIRECTORY_LIMIT)
        FLOW_DIRECTORY[address / CHUNK_SPAN] = chunk;
    else
        *map_at(&far_chunks, address / CHUNK_SPAN) = chunk;
    return chunk;
}

struct flow_spot flow_shadow_own(uint64_t address) {
    uint32_t chunk = chunk_of(address);
    struct flow_spot spot = flow_spot_in(chunk ? chunk : add_chunk(address), address);
    if (!spot.line->use.thread) spot.line->use.thread = NOW->thread;
    return spot;
}

// Advances `address` to the next line that has a past. False if there is none before `end`.
hot_inline bool find_past(uint64_t *address, uint64_t end, struct flow_spot *spot) {
    while (*address < end) {
        uint32_t chunk = chunk_of(*address);
        *spot = flow_spot_in(chunk, *address);
        if (spot->line->use.thread) return true;
        *address = round_up(*address + 1, chunk ? CACHE_LINE : CHUNK_SPAN);
    }
    return false;
}

// Memory that passes from one thread to another through the allocator is not shared by that. A line that is
// shared already keeps its record, so that there are never more records than lines.
static void renew_line(struct cache_line *line, uint64_t mask) {
    line->global = 0;
    if (line->shared) return;
    line->use.used &= ~mask;
    line->use.written &= ~mask;
    if (line->use.used) return;
    line->use = (struct line_use){.thread = mask == UINT64_MAX ? 0 : line->use.thread};
    line->is_reused = line->has_visits;
    line->is_watched = false;
}

static void renew(uint64_t address, uint64_t end) {
    for (struct flow_spot spot; find_past(&address, end, &spot);) {
        unsigned size = line_part(address, end - address);
        for (unsigned i = 0; i < size; i++) spot.pasts[i] = NO_PAST;
        renew_line(spot.line, line_mask(address, size));
        address += size;
    }
}

static void move(uint64_t to, uint64_t from, uint64_t total) {
    uint32_t past = NO_PAST, moved = NO_PAST;
    uint64_t address = from, end = from + total;
    for (struct flow_spot source; find_past(&address, end, &source);) {
        uint64_t target = to + (address - from);
        unsigned size = line_part(target, line_part(address, end - address));
        uint32_t *pasts = flow_shadow_own(target).pasts;
        for (unsigned i = 0; i < size; i++) {
            if (source.pasts[i] != past) moved = past_moved(past = source.pasts[i]);
            pasts[i] = moved;
        }
        address += size;
    }
}

void flow_shadow_init(void) {
    static struct contents_observer observer = {.on_renewed = renew, .on_moved = move};
    arena_extend(REGION_FLOW_DIRECTORY, DIRECTORY_LIMIT / CHUNK_SPAN * sizeof *FLOW_DIRECTORY);
    new_chunk();  // for all memory that has none; never written
    contents_observe(&observer);
}
