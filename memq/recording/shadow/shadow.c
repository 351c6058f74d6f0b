#include "memq/recording/shadow/shadow.h"

uint32_t shadow_far_chunk(uint64_t address) { return map_get(&SHADOW->far_chunks, address / CHUNK_SPAN); }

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
