#include "memq/recording/shadow/byte_states.h"

#include "memq/recording/shadow/shadow.h"

struct marked {
    uint64_t written, read, touched;
};

hot_inline void add_bits(struct marked *marked, uint64_t written, uint64_t read) {
    marked->written += __builtin_popcountll(written);
    marked->read += __builtin_popcountll(read);
    marked->touched += __builtin_popcountll(written | read);
}

hot_inline void count_in_chunk(uint64_t start, uint64_t end, struct marked *marked) {
    const struct cell *cell = shadow_cell(start), *last = cell + ((end - 1) / GRANULE - start / GRANULE);
    uint16_t mask = UINT16_MAX << start % GRANULE;
    for (; cell < last; cell++, mask = UINT16_MAX)
        add_bits(marked, cell->touched[WRITE] & mask, cell->touched[READ] & mask);
    mask &= UINT16_MAX >> -end % GRANULE;
    add_bits(marked, cell->touched[WRITE] & mask, cell->touched[READ] & mask);
}

hot_inline struct marked count_marked(uint64_t start, uint64_t end) {
    struct marked marked = {0};
    while (start < end) {
        uint64_t piece_end = min_u64(end, round_down(start, CHUNK_SPAN) + CHUNK_SPAN);
        if (shadow_chunk(start) != CHUNK_NONE) count_in_chunk(start, piece_end, &marked);
        start = piece_end;
    }
    return marked;
}

struct byte_states byte_states_count(uint64_t start, uint64_t end, uint64_t zeroed) {
    struct marked marked = count_marked(start, end);
    uint64_t written = zeroed ? zeroed + count_marked(start + zeroed, end).written : marked.written;
    return (struct byte_states){.unwritten = end - start - written,
                                .untouched = end - start - marked.touched,
                                .unread = marked.touched - marked.read};
}

// The end of the last touched byte in [start, end), which lies in one chunk; or 0.
hot_inline uint64_t touched_end_in_chunk(uint32_t chunk, uint64_t start, uint64_t end) {
    uint64_t granule = round_down(end - 1, GRANULE);
    const struct cell *cell = chunk_cell(chunk, granule);
    unsigned touched = (cell->touched[READ] | cell->touched[WRITE]) & UINT16_MAX >> -end % GRANULE;
    while (!touched && granule > start) {
        cell--, granule -= GRANULE;
        touched = cell->touched[READ] | cell->touched[WRITE];
    }
    return touched ? granule + floor_log2(touched) + 1 : 0;
}

uint64_t byte_states_spare(uint64_t start, uint64_t end) {
    uint64_t used_end = 0;
    for (uint64_t to = end, from; !used_end && to > start; to = from) {
        from = max_u64(start, round_down(to - 1, CHUNK_SPAN));
        uint32_t chunk = shadow_chunk(from);
        if (chunk != CHUNK_NONE) used_end = touched_end_in_chunk(chunk, from, to);
    }
    uint64_t spare = end - max_u64(used_end, start);
    return spare < SPARE_MIN_BYTES ? 0 : spare;
}

struct byte_run byte_states_run(uint64_t start, uint64_t end) {
    const struct cell *cell = shadow_cell(start);
    struct byte_run run = {
        .read = cell->touched[READ] >> start % GRANULE & 1,
        .written = cell->touched[WRITE] >> start % GRANULE & 1,
    };
    uint16_t read = run.read ? UINT16_MAX : 0, written = run.written ? UINT16_MAX : 0;
    uint16_t mask = UINT16_MAX << start % GRANULE;
    uint64_t granule = round_down(start, GRANULE);
    while (granule < end) {
        uint16_t different = ((cell->touched[READ] ^ read) | (cell->touched[WRITE] ^ written)) & mask;
        if (different) {
            granule += __builtin_ctz(different);
            break;
        }
        mask = UINT16_MAX, granule += GRANULE, cell++;
        if (granule % CHUNK_SPAN) continue;
        if (!read && !written) granule = shadow_next_present(granule, max_u64(end, granule));
        cell = shadow_cell(granule);
    }
    run.size = min_u64(granule, end) - start;
    return run;
}

struct byte_run byte_states_last_run(uint64_t start, uint64_t end) {
    for (uint64_t reach = GRANULE;; reach *= 2) {
        uint64_t from = end - min_u64(reach, end - start);
        struct byte_run run = byte_states_run(from, end);
        if (run.size == reach && from > start) continue;
        while ((from += run.size) < end) run = byte_states_run(from, end);
        return run;
    }
}
