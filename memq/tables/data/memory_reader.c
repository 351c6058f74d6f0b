#include "memq/tables/data/memory_reader.h"

enum { NEAR_BYTES = 4096, LEAST_AHEAD = 256, MOST_AHEAD = 128 << 10 };

static bool build_map(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    return memory_map_read(data);
}

static struct derived derived_map = DERIVED(struct memory_map, build_map, free_first_member);

bool memory_is_readable(const struct snapshot *snapshot) {
    return snapshot->has_memory && !snapshot->is_torn && program_memory_is_readable();
}

bool memory_reader_init(struct memory_reader *reader, const struct snapshot *snapshot) {
    *reader = (struct memory_reader){.map = derived_get(&derived_map, snapshot, NULL)};
    return reader->map;
}

void memory_reader_deinit(struct memory_reader *reader) {
    free(reader->window.items);
    free(reader->text.items);
}

// Reading a device's memory can change the device, and reading a hole in the arena fills it.
static bool may_read(const struct memory_area *area) {
    return area->is_readable && !area->is_device &&
           (area->end <= ARENA_BASE || area->start >= REGION_ADDRESS((uint64_t)REGION_COUNT));
}

// How many of `size` bytes at `address` may be read.
static uint64_t readable_bytes(const struct memory_map *map, uint64_t address, uint64_t size) {
    if (address > INT64_MAX) return 0;
    if (!map) return size;
    uint64_t end = address;
    for (size_t i = memory_map_first(map, address); i < map->areas.count && end - address < size; i++) {
        if (map->areas.items[i].start > end || !may_read(&map->areas.items[i])) break;
        end = map->areas.items[i].end;
    }
    return min_u64(size, end - address);
}

// While reads move forward in short steps, each takes twice as much more as the last.
static void fill(struct memory_reader *reader, uint64_t address, uint64_t size) {
    bool is_onward =
        address >= reader->start && address - reader->start < reader->end - reader->start + NEAR_BYTES;
    reader->ahead = is_onward ? min_u64(max_u64(2 * reader->ahead, LEAST_AHEAD), MOST_AHEAD) : 0;
    uint64_t wanted = readable_bytes(reader->map, address, size + reader->ahead);
    reader->start = reader->end = address;
    if (wanted && wanted >= size && ARRAY_RESERVE(&reader->window, wanted))
        reader->end += program_memory_read(address, reader->window.items, wanted);
}

static bool holds(const struct memory_reader *reader, uint64_t address, uint64_t size) {
    return address >= reader->start && address < reader->end && size <= reader->end - address;
}

const char *memory_reader_view(struct memory_reader *reader, uint64_t address, uint64_t size) {
    if (size > MAX_VALUE_BYTES) return NULL;
    if (!holds(reader, address, size)) fill(reader, address, max_u64(size, 1));
    return holds(reader, address, size) ? reader->window.items + (address - reader->start) : NULL;
}

bool memory_reader_word(struct memory_reader *reader, uint64_t address, uint64_t *word) {
    const char *bytes = memory_reader_view(reader, address, sizeof *word);
    if (bytes) memcpy(word, bytes, sizeof *word);
    return bytes;
}

const char *memory_reader_string(struct memory_reader *reader, uint64_t address, size_t *length) {
    for (uint64_t wanted = LEAST_AHEAD; wanted <= MAX_VALUE_BYTES; wanted *= 4) {
        uint64_t size = readable_bytes(reader->map, address, wanted);
        const char *text = memory_reader_view(reader, address, size);
        // A file's mapping may go on past its end.
        if (!text && holds(reader, address, 1))
            text = memory_reader_view(reader, address, size = reader->end - address);
        if (!text) return NULL;
        *length = strnlen(text, size);
        if (*length < wanted) return text;
    }
    return NULL;
}
