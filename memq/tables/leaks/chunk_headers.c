#include "memq/tables/leaks/chunk_headers.h"

#include <string.h>

#include "memq/common/array.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/run/run.h"

enum { WORD = sizeof(uint64_t), CHUNK_ALIGNMENT = 16 };

// A segment is named after its module.
static bool is_in_libc(uint64_t address) {
    const struct object *segment = address_map_find(OBJECT_GLOBAL, address);
    const struct extras *extras = segment ? object_find_extras(segment) : NULL;
    return extras && extras->name && !strncmp(basename(extras->name), "libc.so", strlen("libc.so"));
}

void chunk_headers_blank(const struct reach_block *blocks, size_t count, char *copy, uint64_t start,
                         uint64_t end) {
    if (!run_is_native() || !is_in_libc(start)) return;
    for (uint64_t address = round_up(start, WORD), word; address + WORD <= end; address += WORD) {
        memcpy(&word, copy + (address - start), WORD);
        const struct reach_block *block =
            word && word % CHUNK_ALIGNMENT == 0 ? array_floor(blocks, count, sizeof *blocks, word - 1) : NULL;
        if (block && word < block->address + block->size && word + WORD >= block->address + block->size)
            memset(copy + (address - start), 0, WORD);
    }
}
