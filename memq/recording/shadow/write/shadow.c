#include "memq/recording/shadow/write/shadow.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/objects.h"

enum { CHUNK_BYTES = CELLS_PER_CHUNK * sizeof(struct cell) };

static struct map uniform_chunks;  // a set
static uint32_t first_free_chunk;

void shadow_init(void) {
    ARENA_ADD_ROOT(struct shadow, REGION_SHADOW);
    ARENA_ADD_ROOT(struct stack_writes, REGION_STACK_WRITES);
    arena_extend(REGION_DIRECTORY, DIRECTORY_LIMIT / CHUNK_SPAN * sizeof *DIRECTORY);
    arena_extend(REGION_CHUNKS, CHUNK_BYTES);
}

static void set_chunk(uint64_t address, uint32_t chunk) {
    if (address < DIRECTORY_LIMIT)
        DIRECTORY[address / CHUNK_SPAN] = chunk;
    else if (chunk)
        *map_at(&SHADOW->far_chunks, address / CHUNK_SPAN) = chunk;
    else
        map_remove(&SHADOW->far_chunks, address / CHUNK_SPAN);
}

static void fill_chunk(uint32_t chunk, uint32_t slot) {
    struct cell *cells = chunk_cell(chunk, 0);
    for (unsigned i = 0; i < CELLS_PER_CHUNK; i++) cells[i] = (struct cell){.slot = slot};
}

static uint32_t take_chunk(void) {
    uint32_t chunk = first_free_chunk;
    if (!chunk) return ((struct cell *)arena_extend(REGION_CHUNKS, CHUNK_BYTES) - CELLS) / CELLS_PER_CHUNK;
    first_free_chunk = chunk_cell(chunk, 0)->slot;
    fill_chunk(chunk, SLOT_NONE);
    return chunk;
}

static void release_chunk(uint32_t chunk) {
    chunk_cell(chunk, 0)->slot = first_free_chunk;
    first_free_chunk = chunk;
}

// The byte states in a uniform chunk are garbage: accesses mark them all the same, to spare a test.
static bool is_uniform(uint32_t chunk) { return map_get(&uniform_chunks, chunk); }

struct cell *shadow_own_cell(uint64_t address) {
    uint32_t chunk = shadow_chunk(address);
    if (chunk == CHUNK_NONE || is_uniform(chunk)) {
        chunk = take_chunk();
        set_chunk(address, chunk);
    }
    return chunk_cell(chunk, address);
}

void shadow_bind(uint64_t start, uint64_t end, uint32_t slot) {
    start = round_up(start, GRANULE);
    if (start >= end) return;
    struct cell *cells = shadow_own_cell(start);
    for (uint64_t i = 0, count = (end - start + GRANULE - 1) / GRANULE; i < count; i++) cells[i].slot = slot;
}

bool shadow_bind_uniform(uint64_t address, uint32_t slot, uint32_t *uniform) {
    if (shadow_chunk(address) != CHUNK_NONE) return false;
    if (!*uniform) {
        *uniform = take_chunk();
        fill_chunk(*uniform, slot);
        *map_at(&uniform_chunks, *uniform) = true;
    }
    set_chunk(address, *uniform);
    return true;
}

void shadow_release_uniform(uint32_t chunk) {
    map_remove(&uniform_chunks, chunk);
    release_chunk(chunk);
}

static uint64_t end_of_piece(uint64_t start, uint64_t end) {
    return min_u64(end, round_down(start, CHUNK_SPAN) + CHUNK_SPAN);
}

static void reset_cells(uint32_t chunk, uint64_t start, uint64_t end, bool keep_states) {
    struct cell *cell = chunk_cell(chunk, start);
    for (uint64_t granule = round_down(start, GRANULE); granule < end; granule += GRANULE, cell++) {
        uint16_t kept = keep_states ? UINT16_MAX : ~granule_mask(granule, start, end);
        *cell = (struct cell){.touched = {cell->touched[READ] & kept, cell->touched[WRITE] & kept}};
    }
}

static void reset(uint64_t start, uint64_t end, bool keep_states) {
    while ((start = shadow_next_present(start, end)) < end) {
        uint64_t piece_end = end_of_piece(start, end);
        uint32_t chunk = shadow_chunk(start);
        if (is_uniform(chunk)) {
            set_chunk(start, CHUNK_NONE);
        } else if (piece_end - start == CHUNK_SPAN && !keep_states) {
            set_chunk(start, CHUNK_NONE);
            release_chunk(chunk);
        } else {
            reset_cells(chunk, start, piece_end, keep_states);
        }
        start = piece_end;
    }
}

void shadow_unbind(uint64_t start, uint64_t end) { reset(start, end, true); }

void shadow_forget(uint64_t start, uint64_t end) { reset(start, end, false); }

void shadow_touch(uint64_t start, uint64_t end, enum direction direction) {
    while (start < end) {
        uint64_t piece_end = end_of_piece(start, end);
        struct cell *cell = shadow_own_cell(start);
        for (uint64_t granule = round_down(start, GRANULE); granule < piece_end; granule += GRANULE)
            cell++->touched[direction] |= granule_mask(granule, start, piece_end);
        start = piece_end;
    }
}

void shadow_copy_states(uint64_t to, uint64_t from, uint64_t size) {
    uint64_t end = from + size;
    for (uint64_t start = from; (start = shadow_next_present(start, end)) < end;) {
        uint64_t target = start - from + to;
        uint64_t piece_end = min_u64(end_of_piece(start, end), start + CHUNK_SPAN - target % CHUNK_SPAN);
        struct cell *copy = shadow_own_cell(target);
        for (const struct cell *cell = shadow_cell(start); start < piece_end;
             start += GRANULE, cell++, copy++) {
            uint16_t mask = granule_mask(start, start, piece_end);
            copy->touched[READ] |= cell->touched[READ] & mask;
            copy->touched[WRITE] |= cell->touched[WRITE] & mask;
        }
    }
}
