// Random allocations and accesses go through the real recorders, with their windows, caches and slabs, and
// through a model that keeps a list of objects and a state per byte. The two must agree exactly.
#include <stdlib.h>
#include <string.h>

#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/recording/accesses/write/record.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/mappings.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/pools.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/heap/heap.h"
#include "tests/unit/fake_recorder.h"
#include "tests/unit/run_tests.h"

enum { SEEDS = 40, STEPS = 2500, MAX_OBJECTS = 24, POINT_TOTAL = 22, SITE_TOTAL = 5, ORIGINS = 32 };

struct model_object {
    uint64_t id;  // 0 when vacant
    uint64_t address, size, zeroed;
    enum object_kind kind;
    uint32_t site_id;
    uint8_t *states;  // enum access_mode, by byte
    struct counts counts;
    struct model_object *host, *guest;  // a pool block and the object that it lies in
};

static struct model_object objects[MAX_OBJECTS];
static uint64_t pair_counts[POINT_TOTAL + 1][ORIGINS];
static uint32_t locations[SITE_TOTAL];

static unsigned origin_index(uint32_t site_id) { return is_real_site(site_id) ? site_id : 0; }

static void add_points(void) {
    static const uint16_t sizes[] = {1, 2, 4, 8, 16, 32, 10};
    struct access_site access_sites[POINT_TOTAL] = {
        [POINT_TOTAL - 1] = {.kind = ACCESS_KERNEL, .mode = MODE_WRITE}};
    for (int i = 0; i < POINT_TOTAL - 1; i++)
        access_sites[i] =
            (struct access_site){.kind = ACCESS_DYNAMIC, .size = sizes[i / 3], .mode = i % 3 + 1};
    basic_blocks_intern(&(struct basic_block){.instruction_count = 1, .access_site_count = POINT_TOTAL},
                        (uint8_t[]){1}, access_sites);
    for (int i = 0; i < SITE_TOTAL; i++) locations[i] = code_location(0x1000 + i, 0, false);
}

static struct model_object *owner_of(uint64_t address) {
    struct model_object *owner = NULL;
    for (struct model_object *object = objects; object < objects + MAX_OBJECTS; object++)
        if (object->id && address - object->address < object->size && (!owner || object->kind < owner->kind))
            owner = object;
    return owner;
}

static void model_access(uint64_t address, uint64_t size, uint32_t access_site) {
    struct model_object *object = owner_of(address);
    bool is_counted = !ACCOUNTING->is_counting_off;
    pair_counts[access_site][object ? origin_index(object->site_id) : 0] += is_counted;
    if (!object) return;
    size = min_u64(size, object->address + object->size - address);
    if (is_counted) counts_record(&object->counts, ACCESS_SITES[access_site].mode, 1, size);
    if (!has_byte_states(object->kind)) return;
    // An access that runs on into a pool block touches that block's bytes, though it is not the block's.
    for (uint64_t end = address + size; address < end; address++) {
        struct model_object *owner =
            object->guest && address - object->guest->address < object->guest->size ? object->guest : object;
        owner->states[address - owner->address] |= ACCESS_SITES[access_site].mode;
    }
}

static void access_once(uint64_t address, uint32_t access_site) {
    access_record(address, &WINDOWS[ACCESS_SITES[access_site].window],
                  access_handler_for(&ACCESS_SITES[access_site]));
    model_access(address, ACCESS_SITES[access_site].size, access_site);
}

// Sweeps, repeats and jumps, a little past both ends, so that windows open, grow and miss.
static void access_in_a_pattern(const struct model_object *object) {
    uint32_t access_site = 1 + random_below(POINT_TOTAL - 1);
    uint64_t span = object->size + 24, offset = random_below(2) ? 8 : random_below(span);
    uint64_t pattern = random_below(4), stride = pattern == 0 ? 0 : ACCESS_SITES[access_site].size * pattern;
    for (uint64_t count = random_below(random_below(8) ? 60 : 3000); count; count--) {
        access_once(object->address + offset - 8, access_site);
        offset = pattern == 3 ? random_below(span) : (offset + stride) % span;
    }
}

static void access_as_kernel(const struct model_object *object) {
    uint64_t offset = random_below(object->size + 1), size = 1 + random_below(object->size + 1);
    access_record_kernel(object->address + offset, size, POINT_TOTAL);
    model_access(object->address + offset, size, POINT_TOTAL);
}

static void check_record(const struct model_object *object, const struct object_record *record,
                         bool is_host) {
    ck_assert_uint_eq(record->id, object->id);
    ck_assert_mem_eq(&record->counts, &object->counts, sizeof object->counts);
    if (!record->has_states || is_host) return;
    struct byte_states states = {0};
    for (uint64_t i = 0; i < object->size; i++) {
        states.unwritten += !(object->states[i] & MODE_WRITE) && i >= object->zeroed;
        states.untouched += !object->states[i];
        states.unread += object->states[i] == MODE_WRITE;
    }
    ck_assert_mem_eq(&record->bytes, &states, sizeof states);
}

static void check_runs(const struct model_object *object) {
    uint64_t end = object->address + object->size;
    for (uint64_t offset = 0; offset < object->size;) {
        struct byte_run run = byte_states_run(object->address + offset, end);
        uint8_t state = object->states[offset];
        uint64_t size = 0;
        while (offset + size < object->size && object->states[offset + size] == state) size++;
        if (run.size != size || (run.read * MODE_READ | run.written * MODE_WRITE) != state)
            ck_abort_msg("object %lu differs at offset %lu", object->id, offset);
        offset += size;
    }
}

// Returns whether it hosts pool blocks, whose bytes' states are theirs.
static bool check_live(const struct model_object *object) {
    const struct object *live = address_map_find(object->kind, object->address);
    struct object_record record;
    object_describe(live, &record);
    accesses_add_pending(live, &record.counts);
    if (has_byte_states(live->kind)) record.bytes = object_byte_states(live);
    bool is_host = live->flags & OBJECT_IS_HOST;
    check_record(object, &record, is_host);
    if (has_byte_states(live->kind) && !is_host) check_runs(object);
    return is_host;
}

static void adopt(struct model_object *object, enum object_kind kind, uint64_t address, uint64_t size) {
    const struct object *live = address_map_find(kind, address);
    *object = (struct model_object){
        live->id, address, size, .kind = kind, .site_id = live->site_id, .states = calloc(size + 1, 1)};
    ck_assert_uint_lt(live->site_id, ORIGINS);
}

static uint64_t random_size(void) {
    return random_below((uint64_t[]){20, 200, 3000, 70000}[random_below(4)]);
}

static void allocate_in_host(struct model_object *object, uint32_t location) {
    struct model_object *host = &objects[random_below(MAX_OBJECTS)];
    if (!host->id || host->kind == OBJECT_POOL || host->size < 2 || host->guest) return;
    uint64_t offset = random_below(host->size - 1), size = 1 + random_below(host->size - offset);
    pools_allocate(event_at(location), POOL_NONE, host->address + offset, size, false);
    adopt(object, OBJECT_POOL, host->address + offset, size);
    object->host = host;
    host->guest = object;
}

static void allocate(struct model_object *object) {
    uint32_t location = locations[random_below(SITE_TOTAL)];
    uint64_t size = random_size(), choice = random_below(8);
    if (choice == 0) {
        // Some lie beyond the directory.
        uint64_t address = (object - objects + 1) * (random_below(2) ? 1ULL << 31 : 1ULL << 40) + ARENA_PAGE;
        mappings_map(event_at(location), address, size + 1, 0);
        adopt(object, OBJECT_MMAP, address, size + 1);
    } else if (choice == 1) {
        allocate_in_host(object, location);
    } else {
        adopt(object, OBJECT_HEAP, heap_allocate(size, choice == 2 ? 64 : GRANULE, choice == 3, location),
              size);
        object->zeroed = choice == 3 ? size : 0;
    }
}

static void forget(struct model_object *object) {
    if (object->guest) forget(object->guest);
    if (object->host) object->host->guest = NULL;
    free(object->states);
    *object = (struct model_object){0};
}

static void release(struct model_object *object) {
    bool is_host = check_live(object);
    if (object->kind == OBJECT_HEAP) heap_free(object->address);
    if (object->kind == OBJECT_POOL) pools_free(event_now(), POOL_NONE, object->address);
    if (object->kind == OBJECT_MMAP)
        mappings_unmap(event_now(), object->address, round_up(object->address + object->size, ARENA_PAGE));
    check_record(object, &RECENT[0], is_host);
    forget(object);
}

static void reallocate(struct model_object *object) {
    if (object->kind != OBJECT_HEAP || check_live(object)) return;
    struct model_object old = *object;
    uint64_t size =
        1 + (random_below(2) ? random_size() : old.size - random_below(old.size / 8 + 1) + random_below(20));
    adopt(object, OBJECT_HEAP, heap_reallocate(old.address, size, GRANULE, locations[0]), size);
    check_record(&old, &RECENT[0], false);
    ck_assert(RECENT[0].has_states || (old.size > CHUNK_SPAN && object->address == old.address));
    memcpy(object->states, old.states, min_u64(old.size, size));
    object->zeroed = min_u64(old.zeroed, size);
    free(old.states);
}

static void take_pair(uint32_t access_site, uint32_t site_id, uint64_t count) {
    pair_counts[access_site][origin_index(site_id)] -= count;
}

static void check_pairs(void) {
    const struct pairs *pairs = PAIRS;
    for (const struct pair *pair = pairs->cache; pair < pairs->cache + PAIR_SLOTS; pair++)
        take_pair(pair->access_site, pair->site_id, pair->count);
    for (uint64_t i = 0; i < map_capacity(&pairs->counts); i++) {
        struct map_entry entry = map_entries(&pairs->counts)[i];
        take_pair(pair_key_access_site(entry.key), pair_key_site(entry.key), entry.value);
    }
    for (uint32_t id = 1; id < WINDOW_COUNT && !ACCOUNTING->is_counting_off; id++)
        take_pair(WINDOWS[id].access_site, OBJECTS[WINDOW_LINKS[id].slot].site_id, WINDOWS[id].hits);
    static const uint64_t nothing[POINT_TOTAL + 1][ORIGINS];
    ck_assert_mem_eq(pair_counts, nothing, sizeof nothing);
}

static void step(void) {
    struct model_object *object = &objects[random_below(random_below(2) ? 4 : MAX_OBJECTS)];
    uint64_t choice = random_below(100);
    NOW->clock++;
    if (!object->id)
        allocate(object);
    else if (choice < 6)
        release(object);
    else if (choice < 11)
        reallocate(object);
    else if (choice < 15)
        access_as_kernel(object);
    else if (choice < 18)
        accounting_set_counting(random_below(4));
    else
        access_in_a_pattern(object);
}

START_TEST(recorders_agree_with_a_model) {
    recorder_begin(1, _i);
    add_points();
    bool had_hits = false;
    for (int i = 0; i < STEPS; i++) {
        step();
        had_hits |= WINDOWS[1 + i % (POINT_TOTAL - 1)].hits;
    }
    ck_assert(had_hits);
    check_pairs();
    for (struct model_object *object = objects; object < objects + MAX_OBJECTS; object++)
        if (object->id) release(object);
    ck_assert_uint_eq(HEAP->live_bytes + HEAP->mapped_bytes, 0);
}

START_TEST(packed_counters_carry_into_the_annex) {
    recorder_begin(1, 0);
    add_points();
    adopt(objects, OBJECT_HEAP, heap_allocate(64, GRANULE, false, locations[0]), 64);
    uint64_t almost_full = (1ULL << (64 - PACKED_BYTE_BITS)) - 3;
    object_count(heap_block_at(objects->address), READ, almost_full, 32 * almost_full);
    counts_record(&objects->counts, MODE_READ, almost_full, 32 * almost_full);
    for (uint32_t access_site = 1; access_site < POINT_TOTAL; access_site++)
        access_once(objects->address, access_site);
    release(objects);
}

int main(void) {
    TCase *tests = tcase_create("access");
    tcase_add_loop_test(tests, recorders_agree_with_a_model, 0, SEEDS);
    tcase_add_test(tests, packed_counters_carry_into_the_annex);
    return run_tests("access", tests);
}
