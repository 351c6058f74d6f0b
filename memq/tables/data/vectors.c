#include "memq/tables/data/vectors.h"

#include "memq/recording/run/threads.h"
#include "memq/tables/base/keys.h"
#include "memq/tables/data/blocks.h"
#include "memq/tables/data/memory_reader.h"
#include "memq/tables/heap/advice_places.h"

enum { WORD = 8, HEADER_BYTES = 3 * WORD, PIECE_BYTES = 64 << 10, SLOTS_PER_CHECK = 4096 };

struct buffer {
    uint64_t size, used;
    bool is_rust, is_found;
};

struct vectors {
    ARRAY(struct buffer) buffers;
    struct key_index by_address;
    uint64_t lowest, highest, largest;
    bool has_rust;
};

bool site_holds_vectors(const struct snapshot *snapshot, uint32_t site) {
    const struct advice_place *advice =
        SITES[site].live_bytes ? advice_place_of(snapshot, &SITES[site]) : NULL;
    return advice && advice->shape.name && !strcmp(advice->shape.name, "vector");
}

static bool list_buffers(struct vectors *vectors, const struct snapshot *snapshot) {
    enum { OTHER, OF_CXX, OF_RUST };
    uint8_t *kinds = calloc(SITE_COUNT + 1, 1);
    bool is_listed = kinds, has_any = false;
    for (uint32_t site = 1; is_listed && site < SITE_COUNT; site++)
        if (site_holds_vectors(snapshot, site)) {
            kinds[site] = advice_place_of(snapshot, &SITES[site])->shape.is_rust ? OF_RUST : OF_CXX;
            has_any = true;
        }
    vectors->lowest = UINT64_MAX;
    for (const struct object *block = OBJECTS, *end = OBJECTS + SLOT_COUNT;
         has_any && is_listed && block < end; block++) {
        if (!is_live_block(block) || !block->size || !kinds[block->site_id]) continue;
        struct buffer *buffer = ARRAY_AT_KEY(&vectors->buffers, &vectors->by_address, object_address(block));
        if (!(is_listed = buffer)) break;
        *buffer = (struct buffer){.size = block->size, .is_rust = kinds[block->site_id] == OF_RUST};
        vectors->lowest = min_u64(vectors->lowest, object_address(block));
        vectors->highest = max_u64(vectors->highest, object_address(block));
        vectors->largest = max_u64(vectors->largest, block->size);
        vectors->has_rust |= buffer->is_rust;
    }
    free(kinds);
    return is_listed;
}

static struct buffer *buffer_at(const struct vectors *vectors, uint64_t address) {
    size_t position = address >= vectors->lowest && address <= vectors->highest
                          ? key_index_find(&vectors->by_address, address)
                          : SIZE_MAX;
    return position == SIZE_MAX ? NULL : &vectors->buffers.items[position];
}

// A stale copy of a vector may lie on a stack. The fullest counts, so that no waste is made up.
static void note_use(struct buffer *buffer, uint64_t used) {
    buffer->used = max_u64(buffer->used, used);
    buffer->is_found = true;
}

static void try_cxx(struct vectors *vectors, uint64_t start, uint64_t end, uint64_t limit) {
    if (limit - start - 1 >= vectors->largest || end - start > limit - start) return;
    struct buffer *buffer = buffer_at(vectors, start);
    if (buffer && !buffer->is_rust && buffer->size == limit - start) note_use(buffer, end - start);
}

static void try_rust(struct vectors *vectors, uint64_t pointer, uint64_t capacity, uint64_t length) {
    if (capacity - 1 >= vectors->largest || length > capacity) return;
    struct buffer *buffer = buffer_at(vectors, pointer);
    if (buffer && buffer->is_rust && buffer->size % capacity == 0)
        note_use(buffer, buffer->size / capacity * length);
}

static void search_bytes(struct vectors *vectors, const char *bytes, uint64_t size) {
    for (uint64_t at = 0; at + HEADER_BYTES <= size; at += WORD) {
        uint64_t words[3];
        memcpy(words, bytes + at, sizeof words);
        try_cxx(vectors, words[0], words[1], words[2]);
        if (!vectors->has_rust) continue;
        // Releases differ in which of the two comes first.
        try_rust(vectors, words[0], words[1], words[2]);
        try_rust(vectors, words[1], words[0], words[2]);
    }
}

static void search_memory(struct vectors *vectors, uint64_t start, uint64_t end,
                          struct memory_reader *reader) {
    for (uint64_t at = round_up(start, WORD); at + HEADER_BYTES <= end; at += PIECE_BYTES) {
        if (end - at > PIECE_BYTES) at = program_memory_find_page(at, end, PAGE_IS_CHANGED);
        uint64_t size = min_u64(PIECE_BYTES + HEADER_BYTES - WORD, end - at);
        const char *bytes = memory_reader_view(reader, at, size);
        if (bytes) search_bytes(vectors, bytes, size);
    }
}

static void search_stacks(struct vectors *vectors, struct memory_reader *reader) {
    for (const struct thread *thread = THREADS + 1; thread < THREADS + THREAD_COUNT; thread++) {
        uint64_t pointer = thread->registers[REGISTER_SP];
        bool is_on_it = pointer >= thread->stack_start && pointer < thread->stack_end;
        if (!thread->has_ended)
            search_memory(vectors, is_on_it ? pointer : thread->stack_start, thread->stack_end, reader);
    }
}

static bool build_vectors(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    struct vectors *vectors = data;
    struct memory_reader reader;
    if (!memory_is_readable(snapshot)) return true;
    if (!list_buffers(vectors, snapshot) || !memory_reader_init(&reader, snapshot)) return false;
    bool is_stopped = false;
    if (vectors->buffers.count) search_stacks(vectors, &reader);
    for (uint32_t slot = FIRST_SLOT; vectors->buffers.count && !is_stopped && slot < SLOT_COUNT; slot++) {
        const struct object *object = &OBJECTS[slot];
        if (is_live_block(object) || (object->end && object->kind == OBJECT_GLOBAL))
            search_memory(vectors, object_address(object), object->end, &reader);
        is_stopped = scan && slot % SLOTS_PER_CHECK == 0 && picoql_scan_stopped(scan);
    }
    memory_reader_deinit(&reader);
    return !is_stopped;
}

static void release_vectors(void *data) {
    struct vectors *vectors = data;
    free(vectors->buffers.items);
    key_index_deinit(&vectors->by_address);
}

static struct derived derived_vectors = DERIVED(struct vectors, build_vectors, release_vectors);

const struct vectors *vectors_get(const struct snapshot *snapshot, struct picoql_scan *scan) {
    return derived_get(&derived_vectors, snapshot, scan);
}

bool vectors_used_bytes(const struct vectors *vectors, const struct object *block, uint64_t *bytes) {
    const struct buffer *buffer = vectors->buffers.count ? buffer_at(vectors, object_address(block)) : NULL;
    if (!buffer || !buffer->is_found || buffer->size != block->size) return false;
    *bytes = buffer->used;
    return true;
}
