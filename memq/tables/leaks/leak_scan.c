#include "memq/tables/leaks/leak_scan.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "memq/recording/heap/heap.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/recording/validity/validity.h"
#include "memq/tables/leaks/chunk_headers.h"
#include "memq/tables/leaks/interpreted_objects.h"
#include "memq/tables/leaks/program_memory.h"

// Asking the kernel which pages are in use pays only for stretches as long as this.
enum { SPARSE_FROM = 1 << 20 };

struct scanning {
    const struct leak_scan *leaks;
    const struct reach_block *blocks;
    const struct roots *roots;
    struct picoql_scan *scan;
    const struct interpreter_object *interpreted;  // by block, or NULL
};

// Zeros would make a pointer of a word whose lower half is defined.
static void spoil_undefined(char *copy, uint64_t start, uint64_t end) {
    for (uint64_t at = start, run_end; (at = validity_skip(at, end, BYTE_DEFINED)) < end; at = run_end) {
        run_end = validity_run_end(at, end);
        if (validity_undefined_bits(at)) memset(copy + (at - start), UINT8_MAX, run_end - at);
    }
}

// What a freed pool block held is blanked, since its memory is still part of a root or of a live block.
static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    const struct scanning *scanning = context;
    uint64_t end = address + program_memory_read(address, buffer, size), start = address;
    if (validity_is_recorded()) spoil_undefined(buffer, address, end);
    dead_frames_blank(&scanning->roots->dead_frames, buffer, address, end);
    chunk_headers_blank(scanning->blocks, scanning->leaks->block_count, buffer, address, end);
    for (const struct range *freed; (freed = ranges_first_overlap(&HEAP->freed_pool_memory, start, end));
         start = freed->end) {
        start = max_u64(start, freed->start);
        memset((char *)buffer + (start - address), 0, min_u64(end, freed->end) - start);
    }
    return end - address;
}

static uint64_t next_touched(void *context, uint64_t address, uint64_t end) {
    (void)context;
    return end - address < SPARSE_FROM ? address : program_memory_find_page(address, end, PAGE_IS_USED);
}

static bool is_written(void *context, uint32_t block, uint64_t byte_offset) {
    const struct scanning *scanning = context;
    const struct object *object = leak_scan_object(scanning->leaks, block);
    uint64_t start = object_address(object);
    const uint64_t *dead = ARRAY_FLOOR(&scanning->roots->dead_blocks, start);
    if (dead && *dead == start) return false;
    const struct interpreter_object *inner = scanning->interpreted ? &scanning->interpreted[block] : NULL;
    if (inner && byte_offset >= inner->links_offset && byte_offset < inner->offset) return false;
    if (validity_is_recorded()) return true;
    if (run_is_native()) return true;
    uint64_t address = start + byte_offset;
    bool may_lack_states =
        object->flags & OBJECT_IS_HOST || (object->kind == OBJECT_POOL && object->previous_id);
    return shadow_cell(address)->touched[WRITE] >> address % GRANULE & UINT8_MAX || may_lack_states ||
           byte_offset < object_zeroed_bytes(object);
}

static struct reach_block given_part(void *context, uint32_t block) {
    const struct object *object = leak_scan_object(((const struct scanning *)context)->leaks, block);
    struct wrapping wrapping = object_wrapping(object);
    return (struct reach_block){object_address(object) + wrapping.header,
                                object->size - wrapping.header - wrapping.trailer};
}

static bool is_start(void *context, uint32_t block, uint64_t byte_offset) {
    const struct interpreter_object *inner = &((const struct scanning *)context)->interpreted[block];
    return byte_offset == inner->offset || (int64_t)byte_offset == inner->offset + inner->displacement;
}

static bool is_cancelled(void *context, uint64_t bytes_read) {
    struct picoql_scan *scan = ((struct scanning *)context)->scan;
    if (scan) picoql_scan_progress(scan, min_u64(bytes_read, HEAP->live_bytes), HEAP->live_bytes);
    return scan && picoql_scan_stopped(scan);
}

static bool is_host_of(const struct object *a, const struct object *b) {
    return a->size != b->size ? a->size > b->size : a->id < b->id;
}

// A pool's first block often starts where its host does.
static void put_hosts_first(struct keyed *blocks, size_t count) {
    for (size_t i = 1; i < count; i++)
        for (struct keyed *at = &blocks[i];
             at > blocks && at->key == at[-1].key && is_host_of(at->value, at[-1].value); at--) {
            struct keyed host = *at;
            *at = at[-1];
            at[-1] = host;
        }
}

static bool list_blocks(struct leak_scan *leaks) {
    struct keyed *blocks = array_allocate(SLOT_COUNT, sizeof *blocks);
    uint32_t count = 0;
    for (const struct object *object = OBJECTS, *end = OBJECTS + SLOT_COUNT; blocks && object < end; object++)
        if (object->end && (object->kind == OBJECT_HEAP || object->kind == OBJECT_POOL))
            blocks[count++] = (struct keyed){object_address(object), object};
    if (blocks && sort_keyed(blocks, count) && (leaks->slots = array_allocate(count + 1, sizeof(uint32_t)))) {
        put_hosts_first(blocks, count);
        for (uint32_t i = 0; i < count; i++) leaks->slots[i] = object_slot(blocks[i].value);
        leaks->block_count = count;
    }
    free(blocks);
    return leaks->slots;
}

static bool trace(struct leak_scan *leaks, const struct roots *roots, struct picoql_scan *scan) {
    struct reach_block *blocks = array_allocate(leaks->block_count, sizeof *blocks);
    struct interpreter_object *interpreted;
    if (!blocks || !interpreted_objects_find(leaks, &interpreted)) return free(blocks), false;
    for (uint32_t i = 0; i < leaks->block_count; i++) {
        const struct object *object = leak_scan_object(leaks, i);
        blocks[i] = (struct reach_block){object_address(object), object->size};
    }
    struct reach_input input = {
        .blocks = blocks,
        .block_count = leaks->block_count,
        .header_size = HEAP->own_allocator.header_size,
        .roots = roots->roots.items,
        .root_count = roots->roots.count,
        .preferred_root_count = roots->global_count,
        .mappings = roots->files.items,
        .mapping_count = roots->files.count,
        .ignored_heuristics = RUN->settings.ignored_heuristics,
        .callbacks = {&(struct scanning){leaks, blocks, roots, scan, interpreted}, read_memory, next_touched,
                      is_written, HEAP->usual_wrapping.header ? given_part : NULL, is_cancelled,
                      interpreted ? is_start : NULL},
    };
    bool is_traced = reach_scan(&input, &leaks->result) == REACH_OK &&
                     (!interpreted || interpreted_objects_keep(leaks, interpreted, roots->interpreter_root));
    free(interpreted);
    free(blocks);
    return is_traced;
}

// glibc keeps interior pointers in its table of loaded objects, and in the tree of what setenv has made.
static bool is_table_of_libc(const char *root) {
    return !strcmp(root, "_dlfo_loaded_mappings") || !strcmp(root, "known_values");
}

// Returns a position in `root_names`, plus one; or 0 when memory runs out.
static uint32_t name_root(struct leak_scan *leaks, const struct roots *roots, struct key_index *positions,
                          const struct reach_verdict *verdict) {
    const struct reach_root *root = &roots->roots.items[verdict->root];
    uint64_t position = verdict->root_position,
             key = root->words ? ~(uint64_t)(root->words + position) : position;
    char **name = ARRAY_AT_KEY(&leaks->root_names, positions, key);
    if (name && !*name) *name = roots_describe(roots, verdict->root, position);
    return name && *name ? name - leaks->root_names.items + 1 : 0;
}

static bool name_roots(struct leak_scan *leaks, const struct roots *roots) {
    struct key_index positions = {0};
    bool is_named = ARRAY_EXTEND(&leaks->root_name_of, leaks->block_count);
    uint32_t *numbers = leaks->root_name_of.items;
    for (size_t i = 0; is_named && i < leaks->block_count; i++) {
        struct reach_verdict *verdict = &leaks->result.verdicts[i];
        if (verdict->root == REACH_NONE) continue;
        bool is_as_before =
            i && verdict->root == verdict[-1].root && verdict->root_position == verdict[-1].root_position;
        numbers[i] = is_as_before ? numbers[i - 1] : name_root(leaks, roots, &positions, verdict);
        is_named = numbers[i];
        if (is_named && verdict->kind == REACH_POSSIBLE &&
            is_table_of_libc(leaks->root_names.items[numbers[i] - 1]))
            verdict->kind = REACH_REACHABLE;
    }
    key_index_deinit(&positions);
    return is_named;
}

// With sampling, most of the blocks that hold pointers are unknown.
static bool can_read_program(const struct snapshot *snapshot) {
    return !RUN->settings.sample_bytes && snapshot->has_memory && !snapshot->is_torn &&
           program_memory_is_readable();
}

static bool build_scan(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    struct leak_scan *leaks = data;
    if (!list_blocks(leaks)) return false;
    if (!leaks->block_count || !can_read_program(snapshot) || (run_is_native() && !RUN->native.is_still))
        return true;
    struct roots roots = {0};
    bool is_built = roots_find(&roots) && trace(leaks, &roots, scan) && name_roots(leaks, &roots);
    roots_deinit(&roots);
    // A program that was killed meanwhile read as nothing, which would make every block look lost.
    if (!can_read_program(snapshot)) reach_result_deinit(&leaks->result);
    return is_built;
}

static void release_scan(void *data) {
    struct leak_scan *leaks = data;
    free(leaks->slots);
    reach_result_deinit(&leaks->result);
    for (size_t i = 0; i < leaks->root_names.count; i++) sqlite3_free(leaks->root_names.items[i]);
    free(leaks->root_names.items);
    free(leaks->root_name_of.items);
}

static struct derived derived_scan = DERIVED(struct leak_scan, build_scan, release_scan);

const struct leak_scan *leak_scan_get(const struct snapshot *snapshot, struct picoql_scan *scan) {
    return derived_get(&derived_scan, snapshot, scan);
}

bool leak_scan_is_possible(const struct snapshot *snapshot) {
    return derived_is_ready(&derived_scan, snapshot) ? leak_scan_get(snapshot, NULL)->result.verdicts != NULL
                                                     : can_read_program(snapshot);
}
