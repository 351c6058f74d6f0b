#include "memq/tables/leaks/program_memory.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memq/recording/arena/arena.h"
#include "memq/recording/link.h"
#include "memq/recording/run/run.h"

size_t program_memory_read(uint64_t address, void *buffer, size_t size) {
    ssize_t done = pread(SERVER_FD_MEMORY, buffer, size, address);
    return done < 0 ? 0 : done;
}

// The program has the arena at the same address, or else the channel, for as long as it lives.
bool program_memory_is_readable(void) {
    char byte;
    return program_memory_read(run_is_native() ? RUN->native.channel_address : REGION_ADDRESS(REGION_ARENA),
                               &byte, 1) == 1;
}

static bool passes(uint64_t entry, enum page_test test) {
    enum { FILE_SHIFT = 61, PRESENT_OR_SWAPPED_SHIFT = 62 };
    bool is_used = entry >> PRESENT_OR_SWAPPED_SHIFT, is_changed = is_used && !(entry >> FILE_SHIFT & 1);
    return test == PAGE_IS_USED ? is_used : is_changed == (test == PAGE_IS_CHANGED);
}

// Without the kernel's map of pages, every page counts as changed.
uint64_t program_memory_find_page(uint64_t address, uint64_t end, enum page_test test) {
    enum { BATCH = 4096 };
    uint64_t entries[BATCH];
    for (size_t wanted = 8; address < end; wanted = min_u64(8 * wanted, BATCH)) {
        ssize_t size = pread(SERVER_FD_PAGEMAP, entries, wanted * sizeof *entries,
                             address / ARENA_PAGE * sizeof *entries);
        if (size <= 0) return test == PAGE_IS_UNCHANGED ? end : address;
        for (size_t i = 0; i < size / sizeof *entries;
             i++, address = round_down(address, ARENA_PAGE) + ARENA_PAGE)
            if (passes(entries[i], test)) return min_u64(address, end);
    }
    return end;
}

static bool is_memory(const char *path) {
    static const char *const prefixes[] = {"/dev/zero", "/dev/shm/", "/memfd:", "/SYSV"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(path, prefixes[i], strlen(prefixes[i]))) return true;
    return false;
}

static bool add_area(struct memory_map *map, char *line) {
    struct memory_area area = {.start = strtoull(line, &line, 16)};
    area.end = strtoull(line + 1, &line, 16);
    const char *path = strchr(line, '/');
    area.is_readable = line[1] == 'r';
    area.is_writable = line[2] == 'w';
    area.is_executable = line[3] == 'x';
    area.is_file = path;
    area.is_device = path && !strncmp(path, "/dev/", 5) && !is_memory(path);
    area.is_shared_memory = path && line[4] == 's' && is_memory(path);
    return ARRAY_PUSH(&map->areas, area);
}

static bool read_areas(struct memory_map *map) {
    static FILE *maps;
    if (!maps && !(maps = fdopen(SERVER_FD_MAPS, "r"))) return false;
    rewind(maps);
    char *line = NULL;
    size_t capacity = 0;
    bool is_read = true;
    while (is_read && getline(&line, &capacity, maps) > 0) is_read = add_area(map, line);
    free(line);
    return is_read;
}

bool memory_map_read(struct memory_map *map) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool is_read = read_areas(map);
    pthread_mutex_unlock(&lock);
    return is_read;
}

size_t memory_map_first(const struct memory_map *map, uint64_t address) {
    size_t low = 0, high = map->areas.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (map->areas.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
