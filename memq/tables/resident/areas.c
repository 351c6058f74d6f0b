#include "memq/tables/resident/areas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memq/recording/arena/arena.h"
#include "memq/recording/link.h"

enum { LARGEST_GUARD = 64 << 10, PRESENT_SHIFT = 63 };

static FILE *smaps, *status;

// The recorder's own descriptor leads to the right folder, whatever the program's pid is called here.
static FILE *open_beside_maps(const char *name) {
    char link[32], maps[64] = "", path[80];
    snprintf(link, sizeof link, "/proc/self/fd/%d", SERVER_FD_MAPS);
    const char *slash = readlink(link, maps, sizeof maps - 1) > 0 ? strrchr(maps, '/') : NULL;
    if (!slash) return NULL;
    snprintf(path, sizeof path, "%.*s/%s", (int)(slash - maps), maps, name);
    return fopen(path, "re");
}

void areas_open(void) {
    if (smaps) fclose(smaps);  // A forked server has its parent's.
    if (status) fclose(status);
    smaps = open_beside_maps("smaps");
    status = open_beside_maps("status");
}

static bool read_size(const char *line, const char *key, uint64_t *bytes) {
    if (strncmp(line, key, strlen(key)) != 0) return false;
    *bytes = strtoull(line + strlen(key), NULL, 10) << 10;
    return true;
}

// glibc keeps the stacks of ended threads, each above its guard.
static enum area_use use_of(const char *line, bool is_above_guard) {
    const char *name = strpbrk(line, "/[");
    if (!name || !strncmp(name, "[anon", strlen("[anon")))
        return is_above_guard ? AREA_STACK : AREA_ANONYMOUS;
    if (strstr(name, "/memfd:memq-channel") || strstr(name, "/libmemq.so")) return AREA_OF_MEMQ;
    if (*name == '/') return AREA_FILE;
    return strstr(name, "[heap]") ? AREA_ANONYMOUS : strstr(name, "[stack") ? AREA_STACK : AREA_SPECIAL;
}

bool areas_read(struct resident_areas *areas) {
    if (!smaps) return true;
    rewind(smaps);
    char *line = NULL;
    size_t capacity = 0;
    uint64_t guard_end = 0;
    struct resident_area area = {0};
    while (!areas->has_failed && getline(&line, &capacity, smaps) > 0) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        if (*rest == '-') {
            area = (struct resident_area){.start = start, .end = strtoull(rest + 1, &rest, 16)};
            area.use = use_of(rest, start == guard_end);
            guard_end = rest[1] == '-' && area.end - start <= LARGEST_GUARD ? area.end : 0;
        } else if (read_size(line, "Rss:", &area.unclaimed_bytes)) {
            areas->has_failed = !ARRAY_PUSH(&areas->list, area);
        }
    }
    free(line);
    return !areas->has_failed;
}

void areas_deinit(struct resident_areas *areas) {
    free(areas->list.items);
    free(areas->chunks.items);
    key_index_deinit(&areas->chunk_index);
}

static const struct page_chunk *chunk_at(struct resident_areas *areas, uint64_t number) {
    struct page_chunk *chunk = ARRAY_AT_KEY(&areas->chunks, &areas->chunk_index, number + 1);
    areas->has_failed |= !chunk;
    if (!chunk || chunk->is_read) return chunk;
    uint64_t entries[PAGES_PER_CHUNK];
    ssize_t size = pread(SERVER_FD_PAGEMAP, entries, sizeof entries, number * sizeof entries);
    if (size <= 0) areas->list.count = 0;  // The program is gone, or the kernel has no such file.
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++)
        chunk->present[i / 64] |= entries[i] >> PRESENT_SHIFT << i % 64;
    chunk->is_read = true;
    return chunk;
}

uint64_t areas_present_bytes(struct resident_areas *areas, uint64_t start, uint64_t end) {
    uint64_t sum = 0;
    const struct page_chunk *chunk = NULL;
    for (uint64_t next; start < end; start = next) {
        uint64_t page = start / ARENA_PAGE, index = page % PAGES_PER_CHUNK;
        if (!chunk || !index) chunk = chunk_at(areas, page / PAGES_PER_CHUNK);
        if (!chunk) break;
        next = min_u64((page + 1) * ARENA_PAGE, end);
        if (chunk->present[index / 64] >> index % 64 & 1) sum += next - start;
    }
    return sum;
}

static size_t first_ending_above(const struct resident_areas *areas, uint64_t address) {
    size_t low = 0, high = areas->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (areas->list.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// pagemap also shows the shared page of zeros as present, so an area's own figure bounds it.
uint64_t areas_claim(struct resident_areas *areas, uint64_t start, uint64_t end) {
    uint64_t sum = 0;
    for (size_t i = first_ending_above(areas, start);
         i < areas->list.count && areas->list.items[i].start < end; i++) {
        struct resident_area *area = &areas->list.items[i];
        uint64_t bytes = area->unclaimed_bytes;
        if (bytes && (start > area->start || end < area->end))
            bytes = min_u64(bytes,
                            areas_present_bytes(areas, max_u64(start, area->start), min_u64(end, area->end)));
        area->unclaimed_bytes -= bytes;
        sum += bytes;
    }
    return sum;
}

uint64_t areas_high_water_mark(void) {
    uint64_t bytes = 0;
    char line[256];
    if (status) rewind(status);
    while (status && fgets(line, sizeof line, status)) read_size(line, "VmHWM:", &bytes);
    return bytes;
}
