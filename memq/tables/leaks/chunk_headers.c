#include "memq/tables/leaks/chunk_headers.h"

#include <string.h>

#include "memq/recording/heap/address_map.h"
#include "memq/recording/run/run.h"

enum { WORD = sizeof(uint64_t), CHUNK_ALIGNMENT = 16 };

// A segment is named after its module.
static bool is_in_libc(uint64_t address) {
    const struct object *segment = address_map_find(OBJECT_GLOBAL, address);
    const struct extras *extras = segment ? object_find_extras(segment) : NULL;
    return extras && extras->name && !strncmp(basename(extras->name), "libc.so", strlen("libc.so"));
}

void chunk_headers_blank(const struct keyed *blocks, size_t count, char *copy, uint64_t start, uint64_t end) {
    if (!run_is_native() || !is_in_libc(start)) return;
    for (uint64_t address = round_up(start, WORD), word; address + WORD <= end; address += WORD) {
        memcpy(&word, copy + (address - start), WORD);
        size_t above = word && word % CHUNK_ALIGNMENT == 0 ? keyed_lower_bound(blocks, count, word) : 0;
        const struct object *block = above ? blocks[above - 1].value : NULL;
        if (block && word < block->end && word + WORD >= block->end)
            memset(copy + (address - start), 0, WORD);
    }
}
