// Blocks are compared by a 64-bit hash of their written bytes, and nothing of their contents is kept.
#include "memq/tables/data/contents.h"

#include "memq/tables/data/blocks.h"
#include "memq/tables/data/memory_reader.h"
#include "memq/tables/data/vectors.h"

// A block is read beyond its head only if another has the same head, or the head is all zeros.
enum { WORD = 8, HEAD_BYTES = 1024, PIECE_BYTES = 64 << 10, SLOTS_PER_CHECK = 4096 };

struct digest {
    uint64_t hash;  // a sum over the words that are not zero, so what was never written need not be read
    bool has_ones, is_unreadable;
};

// A block with the hash of its site, its size and its head.
struct entry {
    uint64_t key;
    uint32_t slot;
    bool has_ones;
    bool is_whole;  // the key covers all of the block
};

struct comparison {
    struct contents *contents;
    struct memory_reader reader;
    ARRAY(struct entry) entries;
    struct entry *table;  // the first of each key, by open addressing
    size_t mask;
};

// SplitMix64's finaliser.
static uint64_t scrambled(uint64_t word) {
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    return word ^ word >> 31;
}

static void add_bytes(struct digest *digest, const char *bytes, uint64_t size, uint64_t offset) {
    for (uint64_t at = 0; at < size; at += WORD) {
        uint64_t word = 0;
        if (size - at >= WORD)
            memcpy(&word, bytes + at, WORD);
        else
            memcpy(&word, bytes + at, size - at);
        digest->hash += word ? scrambled(scrambled(word) + offset + at) : 0;
        digest->has_ones |= word != 0;
    }
}

// What was never written holds whatever an earlier block left there, so it counts as zeros.
static void add_piece(struct digest *digest, struct memory_reader *reader, const struct object *block,
                      uint64_t start, uint64_t end) {
    uint64_t written = count_written_bytes(block, start, end);
    const char *bytes = written ? memory_reader_view(reader, start, end - start) : NULL;
    digest->is_unreadable |= written && !bytes;
    if (!bytes) return;
    if (written < end - start) {
        char *own = reader->window.items + (start - reader->start);
        struct byte_run run;
        for (uint64_t at = start; at < end; at += run.size)
            if (!(run = byte_states_run(at, end)).written) memset(own + (at - start), 0, run.size);
    }
    add_bytes(digest, bytes, end - start, start - object_address(block));
}

static struct entry entry_of(struct comparison *comparison, const struct object *block, uint64_t size,
                             bool ends_at_one) {
    struct digest digest = {0};
    uint64_t start = object_address(block), end = start + size;
    for (uint64_t at = start; at < end && !(ends_at_one && digest.has_ones); at += PIECE_BYTES)
        add_piece(&digest, &comparison->reader, block, at, min_u64(at + PIECE_BYTES, end));
    // What cannot be compared equals nothing.
    uint64_t content = digest.is_unreadable ? block->id : digest.hash;
    return (struct entry){scrambled(scrambled(scrambled(block->site_id) + block->size) + content),
                          object_slot(block), digest.has_ones || digest.is_unreadable, size == block->size};
}

// The first entry with this key, or where that belongs.
static struct entry *place_of(const struct comparison *comparison, uint64_t key) {
    size_t index = key & comparison->mask;
    while (comparison->table[index].slot && comparison->table[index].key != key)
        index = (index + 1) & comparison->mask;
    return &comparison->table[index];
}

static void add_amount(struct amount *amount, uint64_t bytes) {
    amount->bytes += bytes;
    amount->objects += bytes != 0;
}

static uint64_t written_bytes(const struct object *block) {
    return count_written_bytes(block, object_address(block), block->end);
}

static void count_block(struct comparison *comparison, struct entry entry, bool is_copy) {
    const struct object *block = &OBJECTS[entry.slot];
    struct site_contents *site = &comparison->contents->sites.items[block->site_id];
    site->distinct_contents += !is_copy;
    site->duplicate_bytes += is_copy ? block->size : 0;
    if (entry.has_ones && is_copy) add_amount(&site->copies, written_bytes(block));
    if (entry.has_ones || !knows_written_bytes(block)) return;
    uint64_t written = written_bytes(block);
    site->zero_bytes += written ? block->size : 0;
    add_amount(&site->zeros, written);
}

// Leaves in `entries` the blocks that share a head with another, hashed whole.
static void compare(struct comparison *comparison) {
    enum { AHEAD = 16 };
    struct entry *entries = comparison->entries.items;
    size_t count = comparison->entries.count, kept = 0;
    memset(comparison->table, 0, (comparison->mask + 1) * sizeof *comparison->table);
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            __builtin_prefetch(&comparison->table[entries[i + AHEAD].key & comparison->mask]);
        struct entry entry = entries[i], *first = place_of(comparison, entry.key);
        if (entry.is_whole) count_block(comparison, entry, first->slot);
        if (!first->slot)
            *first = entry;
        else
            first->is_whole = true;  // which now says that it has a rival
        if (!entry.is_whole) entries[kept++] = entry;
    }
    comparison->entries.count = 0;
    for (size_t i = 0; i < kept; i++) {
        const struct object *block = &OBJECTS[entries[i].slot];
        if (place_of(comparison, entries[i].key)->is_whole)
            entries[comparison->entries.count++] = entry_of(comparison, block, block->size, false);
        else
            count_block(comparison,
                        entries[i].has_ones ? entries[i] : entry_of(comparison, block, block->size, true),
                        false);
    }
}

static void add_capacity(struct site_contents *site, const struct vectors *vectors,
                         const struct object *block) {
    uint64_t used;
    if (!vectors_used_bytes(vectors, block, &used)) return;
    site->has_vectors = true;
    site->unused_capacity_bytes += block->size - used;
    // Growth by doubling leaves up to half.
    if (2 * used < block->size)
        add_amount(&site->emptied, count_written_bytes(block, object_address(block) + used, block->end));
}

static bool read_heads(struct comparison *comparison, const struct vectors *vectors,
                       struct picoql_scan *scan) {
    for (uint32_t slot = FIRST_SLOT, count = SLOT_COUNT; slot < count; slot++) {
        if (scan && slot % SLOTS_PER_CHECK == 0 && picoql_scan_stopped(scan)) return false;
        const struct object *block = &OBJECTS[slot];
        if (!is_live_block(block)) continue;
        struct site_contents *site = &comparison->contents->sites.items[block->site_id];
        site->live_objects++;
        site->live_bytes += block->size;
        site->has_states |= knows_written_bytes(block);
        add_capacity(site, vectors, block);
        if (!comparison->reader.map || block->flags & OBJECT_IS_HOST)
            site->distinct_contents++;
        else if (!ARRAY_PUSH(&comparison->entries,
                             entry_of(comparison, block, min_u64(block->size, HEAD_BYTES), false)))
            return false;
    }
    return true;
}

static bool build_contents(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    struct comparison comparison = {.contents = data};
    const struct vectors *vectors = vectors_get(snapshot, scan);
    bool is_built = vectors && ARRAY_EXTEND(&comparison.contents->sites, SITE_COUNT) &&
                    (!memory_is_readable(snapshot) || memory_reader_init(&comparison.reader, snapshot)) &&
                    read_heads(&comparison, vectors, scan);
    while (comparison.mask < comparison.entries.count * 3 / 2) comparison.mask = 2 * comparison.mask + 1;
    is_built = is_built && (comparison.table = array_allocate(comparison.mask + 1, sizeof *comparison.table));
    while (is_built && comparison.entries.count) compare(&comparison);
    // A program that was killed meanwhile read as nothing.
    bool is_read = comparison.reader.map && memory_is_readable(snapshot);
    for (uint32_t id = 0; is_built && id < SITE_COUNT; id++) {
        comparison.contents->sites.items[id].site_id = id;
        comparison.contents->sites.items[id].is_read = is_read;
    }
    free(comparison.table);
    free(comparison.entries.items);
    memory_reader_deinit(&comparison.reader);
    return is_built;
}

struct derived derived_contents = DERIVED(struct contents, build_contents, free_first_member);
