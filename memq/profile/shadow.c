#include "memq/profile/shadow.h"

#include "memq/profile/profile.h"

#define SHADOW (&PROFILE->shadow)

enum { CHUNK_BYTES = CELLS_PER_CHUNK * sizeof(struct cell) };

void shadow_init(void) {
    arena_extend(REGION_DIRECTORY, DIRECTORY_LIMIT / CHUNK_SPAN * sizeof *DIRECTORY);
    arena_extend(REGION_CHUNKS, CHUNK_BYTES);
}

uint32_t shadow_far_chunk(uint64_t address) { return map_get(&SHADOW->far_chunks, address / CHUNK_SPAN); }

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
    uint32_t chunk = SHADOW->first_free_chunk;
    if (!chunk) return ((struct cell *)arena_extend(REGION_CHUNKS, CHUNK_BYTES) - CELLS) / CELLS_PER_CHUNK;
    SHADOW->first_free_chunk = chunk_cell(chunk, 0)->slot;
    fill_chunk(chunk, SLOT_NONE);
    return chunk;
}

static void release_chunk(uint32_t chunk) {
    chunk_cell(chunk, 0)->slot = SHADOW->first_free_chunk;
    SHADOW->first_free_chunk = chunk;
}

// The byte states in a uniform chunk are garbage: accesses mark them all the same, to spare a test.
static bool is_uniform(uint32_t chunk) { return map_get(&SHADOW->uniform_chunks, chunk); }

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
        *map_at(&SHADOW->uniform_chunks, *uniform) = true;
    }
    set_chunk(address, *uniform);
    return true;
}

void shadow_release_uniform(uint32_t chunk) {
    map_remove(&SHADOW->uniform_chunks, chunk);
    release_chunk(chunk);
}

// A range beyond the directory can be terabytes long, and the map is then the shorter walk.
static uint64_t next_far_chunk(uint64_t address, uint64_t end) {
    const struct map *far = &SHADOW->far_chunks;
    uint64_t walk_end = min_u64(end, address + map_capacity(far) * CHUNK_SPAN);
    for (; address < walk_end; address = round_down(address, CHUNK_SPAN) + CHUNK_SPAN)
        if (shadow_far_chunk(address)) return address;
    for (uint64_t i = 0; address < end && i < map_capacity(far); i++) {
        uint64_t start = map_entries(far)[i].key * CHUNK_SPAN;
        if (start + CHUNK_SPAN > address && start < end) end = max_u64(start, address);
    }
    return end;
}

uint64_t shadow_next_present(uint64_t address, uint64_t end) {
    for (; address < min_u64(end, DIRECTORY_LIMIT); address = round_down(address, CHUNK_SPAN) + CHUNK_SPAN)
        if (DIRECTORY[address / CHUNK_SPAN]) return address;
    return address < end ? next_far_chunk(address, end) : end;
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
