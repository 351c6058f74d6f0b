#include "memq/tables/leaks/interpreted_objects.h"

#include <stdlib.h>
#include <string.h>

#include "memq/arch/arch.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/run/run.h"
#include "memq/recording/shadow/byte_states.h"
#include "memq/tables/leaks/program_memory.h"

// Each read of the program is a system call. Blocks come in order, and a few types serve them all.
enum { CACHED_PAGES = 512 };

struct cached_page {
    uint64_t address;
    bool is_readable;
    char bytes[ARENA_PAGE];
};

static struct cached_page *page_for(struct cached_page *cache, uint64_t address) {
    return &cache[address / ARENA_PAGE % CACHED_PAGES];
}

static bool read_cached(void *cache, uint64_t address, void *buffer, size_t size) {
    while (size) {
        uint64_t start = round_down(address, ARENA_PAGE), part = min_u64(size, start + ARENA_PAGE - address);
        struct cached_page *page = page_for(cache, address);
        if (!start || start >= USER_ADDRESS_LIMIT) return false;
        if (page->address != start)
            page->is_readable =
                program_memory_read(page->address = start, page->bytes, ARENA_PAGE) == ARENA_PAGE;
        if (!page->is_readable) return false;
        buffer = mempcpy(buffer, page->bytes + (address - start), part);
        address += part, size -= part;
    }
    return true;
}

// The interpreter follows words that may be any data. It must not be led into a mapped file or device.
static bool read_object(void *cache, uint64_t address, void *buffer, size_t size) {
    return (page_for(cache, address)->address == round_down(address, ARENA_PAGE) ||
            address_map_find(OBJECT_GLOBAL, address) || address_map_find(OBJECT_HEAP, address)) &&
           read_cached(cache, address, buffer, size);
}

// What an earlier object left in the block could pass for the header of this one.
static void clear_unwritten(char *head, const struct object *block, uint64_t address, uint64_t size) {
    if (run_is_native() || block->kind != OBJECT_HEAP || block->flags & OBJECT_IS_HOST) return;
    for (uint64_t offset = 0; offset < size;) {
        struct byte_run run = byte_states_run(address + offset, address + size);
        if (!run.written) memset(head + offset, 0, run.size);
        offset += run.size;
    }
}

bool interpreted_objects_find(const struct leak_scan *leaks, struct interpreter_object **objects) {
    const struct interpreter_build *build = &RUN->interpreter.build;
    *objects = NULL;
    if (!build->has_known_layout) return true;
    struct interpreter_memory memory = {calloc(CACHED_PAGES, sizeof(struct cached_page)), read_object};
    if (memory.context) *objects = calloc(leaks->block_count, sizeof **objects);
    for (size_t i = 0; *objects && i < leaks->block_count; i++) {
        const struct object *block = leak_scan_object(leaks, i);
        uint64_t head[INTERPRETER_HEAD_WORDS] = {0}, address = object_address(block), size = block->size;
        if (!read_cached(memory.context, address, head, min_u64(size, sizeof head))) continue;
        clear_unwritten((char *)head, block, address, min_u64(size, sizeof head));
        (*objects)[i] = interpreters[build->id]->find_object(build, head, size, &memory);
    }
    free(memory.context);
    return *objects;
}

static size_t first_pointer_from(const struct reach_result *result, uint32_t block) {
    size_t low = 0, high = result->pointer_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (result->pointers[middle].from < block)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// `queue` has room for every block.
static void keep_from(struct reach_result *result, uint32_t first, uint32_t root, uint32_t *queue) {
    struct reach_verdict *verdicts = result->verdicts;
    verdicts[first] =
        (struct reach_verdict){REACH_REACHABLE, 0, REACH_NONE, root, verdicts[first].retained_bytes};
    queue[0] = first;
    for (size_t next = 0, count = 1; next < count; next++) {
        uint32_t from = queue[next];
        for (size_t i = first_pointer_from(result, from);
             i < result->pointer_count && result->pointers[i].from == from; i++) {
            struct reach_verdict *verdict = &verdicts[result->pointers[i].to];
            if (verdict->kind == REACH_REACHABLE) continue;
            *verdict = (struct reach_verdict){REACH_REACHABLE, 0, from, root, verdict->retained_bytes};
            queue[count++] = result->pointers[i].to;
        }
    }
}

// The kinds come in an order that starts at the head of each structure.
bool interpreted_objects_keep(struct leak_scan *leaks, const struct interpreter_object *objects,
                              uint32_t root) {
    uint32_t *queue = calloc(leaks->block_count, sizeof *queue);
    if (!queue) return false;
    for (enum reach_kind kind = REACH_DEFINITE; kind < REACH_REACHABLE; kind++)
        for (uint32_t i = 0; i < leaks->block_count; i++)
            if (objects[i].is_kept && leaks->result.verdicts[i].kind == kind)
                keep_from(&leaks->result, i, root, queue);
    free(queue);
    return true;
}
