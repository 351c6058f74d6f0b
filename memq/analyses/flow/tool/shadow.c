#include "memq/analyses/flow/tool/shadow.h"

#include "memq/analyses/flow/tool/byte_states.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/shadow/write/contents.h"

#define IN_USE REGION(uint64_t, REGION_CHUNKS_IN_USE)  // an address of each

// A chunk is in use once a byte of it may have a state, and only then does the directory have it. So
// forgetting all states takes no longer than it took to set them.
static struct map chunks, far_in_use;  // by chunk_key
static size_t in_use_count;
static bool has_forgotten;

static uint64_t chunk_key(uint64_t address) { return address / CHUNK_SPAN + 1; }

static uint32_t chunk_in_use(uint64_t address) {
    return likely(address < DIRECTORY_LIMIT) ? FLOW_DIRECTORY[address / CHUNK_SPAN]
                                             : map_get(&far_in_use, chunk_key(address));
}

static uint32_t chunk_of(uint64_t address) {
    uint32_t chunk = chunk_in_use(address);
    return chunk || !has_forgotten ? chunk : map_get(&chunks, chunk_key(address));
}

static void set_in_use(uint64_t address, uint32_t chunk) {
    if (address < DIRECTORY_LIMIT)
        FLOW_DIRECTORY[address / CHUNK_SPAN] = chunk;
    else
        *map_at(&far_in_use, chunk_key(address)) = chunk;
}

static uint32_t new_chunk(void) {
    static uint64_t count, mapped;
    arena_extend(REGION_FLOW_CHUNKS, CHUNK_SPAN / CACHE_LINE * sizeof *FLOW_LINES);
    private_region_grow(FLOW_SHADOW, &mapped, ++count * CHUNK_SPAN * sizeof *FLOW_SHADOW);
    return count - 1;
}

static uint32_t add_chunk(uint64_t address) {
    uint64_t *chunk = map_at(&chunks, chunk_key(address));
    if (!*chunk) *chunk = new_chunk();
    set_in_use(address, *chunk);
    arena_reserve(REGION_CHUNKS_IN_USE, (in_use_count + 1) * sizeof *IN_USE);
    IN_USE[in_use_count++] = address;
    return *chunk;
}

void flow_shadow_forget_writers(void) {
    while (in_use_count) {
        uint64_t address = IN_USE[--in_use_count];
        struct flow_shadow shadow = flow_shadow_in(chunk_in_use(address), 0);
        for (size_t line = 0; line < CHUNK_SPAN / CACHE_LINE; line++)
            if (shadow.line[line].use.thread)
                __builtin_memset(shadow.states + line * CACHE_LINE, NO_STATE,
                                 CACHE_LINE * sizeof *shadow.states);
        set_in_use(address, 0);
        has_forgotten = true;
    }
}

struct flow_shadow flow_shadow_own(uint64_t address) {
    uint32_t chunk = chunk_in_use(address);
    struct flow_shadow shadow = flow_shadow_in(chunk ? chunk : add_chunk(address), address);
    if (!shadow.line->use.thread) shadow.line->use.thread = NOW->thread;
    return shadow;
}

// Advances `address` to the next line that has a state. False if there is none before `end`.
hot_inline bool find_state(uint64_t *address, uint64_t end, struct flow_shadow *shadow) {
    while (*address < end) {
        uint32_t chunk = chunk_of(*address);
        *shadow = flow_shadow_in(chunk, *address);
        if (shadow->line->use.thread) return true;
        *address = round_up(*address + 1, chunk ? CACHE_LINE : CHUNK_SPAN);
    }
    return false;
}

// A line does not become shared because the allocator hands it from one thread to another. A line that is
// shared already keeps its record, so that there are never more records than lines.
static void renew_line(struct cache_line *line, uint64_t mask) {
    line->global = 0;
    if (line->shared) return;
    line->use.used &= ~mask;
    line->use.written &= ~mask;
    if (line->use.used) return;
    line->use = (struct line_use){.thread = mask == UINT64_MAX ? 0 : line->use.thread};
    line->is_reused = line->has_counters;
    line->is_watched = false;
}

static void renew(uint64_t address, uint64_t end) {
    for (struct flow_shadow shadow; find_state(&address, end, &shadow);) {
        unsigned size = line_part(address, end - address);
        for (unsigned i = 0; i < size; i++) shadow.states[i] = NO_STATE;
        renew_line(shadow.line, line_mask(address, size));
        address += size;
    }
}

static void move(uint64_t to, uint64_t from, uint64_t total) {
    uint32_t state = NO_STATE, moved = NO_STATE;
    uint64_t address = from, end = from + total;
    for (struct flow_shadow source; find_state(&address, end, &source);) {
        uint64_t target = to + (address - from);
        unsigned size = line_part(target, line_part(address, end - address));
        uint32_t *states = flow_shadow_own(target).states;
        for (unsigned i = 0; i < size; i++) {
            if (source.states[i] != state) moved = byte_state_moved(state = source.states[i]);
            states[i] = moved;
        }
        address += size;
    }
}

void flow_shadow_init(void) {
    static struct contents_observer observer = {.on_renewed = renew, .on_moved = move};
    arena_extend(REGION_FLOW_DIRECTORY, DIRECTORY_LIMIT / CHUNK_SPAN * sizeof *FLOW_DIRECTORY);
    new_chunk();  // Chunk 0 stands for all memory that has no shadow, and is never written.
    contents_observe(&observer);
}
