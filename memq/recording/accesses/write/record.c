#include "memq/recording/accesses/write/record.h"

#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/accesses/write/pairs.h"
#include "memq/recording/accesses/write/windows.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/heap/write/address_map.h"

// Narrow accesses at or above this take the path of wide ones. It is 0 while counting is off.
static uint64_t fast_limit = DIRECTORY_LIMIT;

void access_counting_changed(void) { fast_limit = ACCOUNTING->is_counting_off ? 0 : DIRECTORY_LIMIT; }

hot_inline void stamp(const struct object *object, uint64_t address, uint64_t size, enum access_mode mode) {
    if (mode & MODE_WRITE && unlikely(object->flags & OBJECT_HOLDS_STACK)) stack_writes_stamp(address, size);
}

// Returns the site of the object that the access belongs to.
static uint32_t record_on_object(uint64_t address, uint64_t size, enum access_mode mode) {
    struct object *object = address_map_resolve(address);
    uint64_t clipped = min_u64(size, object->end - address);
    for (int direction = READ; direction < DIRECTIONS; direction++) {
        if (!(mode & 1 << direction)) continue;
        if (has_byte_states(object->kind)) shadow_touch(address, address + clipped, direction);
        if (!ACCOUNTING->is_counting_off) object_count(object, direction, 1, clipped);
    }
    stamp(object, address, clipped, mode);
    return object->site_id;
}

static __attribute__((noinline)) void record_generally(uint64_t address, uint32_t access_site) {
    uint32_t site_id =
        record_on_object(address, ACCESS_SITES[access_site].size, ACCESS_SITES[access_site].mode);
    if (!ACCOUNTING->is_counting_off) pairs_add(access_site, site_id, 1);
}

void access_record_guarded(uint64_t address, uint32_t access_site) {
    record_generally(address, access_site);
    accounting_add(ACCESS_SITES[access_site].mode, ACCESS_SITES[access_site].size);
}

void access_record_kernel(uint64_t address, uint64_t size, uint32_t access_site) {
    uint32_t site_id = record_on_object(address, size, ACCESS_SITES[access_site].mode);
    if (ACCOUNTING->is_counting_off) return;
    *map_at(&PAIRS->kernel_bytes, pair_key(access_site, site_id)) += size;
    ++*map_at(&PAIRS->counts, pair_key(access_site, site_id));
    accounting_add(ACCESS_SITES[access_site].mode, size);
}

// False, with nothing changed, when a counter would overflow.
hot_inline bool count_packed(struct object *object, enum access_mode mode, uint64_t bytes) {
    uint64_t one = (1ULL << PACKED_BYTE_BITS) + bytes, reads = 0, writes = 0;
    if (mode & MODE_READ && __builtin_add_overflow(object->packed[READ], one, &reads)) return false;
    if (mode & MODE_WRITE && __builtin_add_overflow(object->packed[WRITE], one, &writes)) return false;
    if (mode & MODE_READ) object->packed[READ] = reads;
    if (mode & MODE_WRITE) object->packed[WRITE] = writes;
    return true;
}

hot_inline void mark(struct cell *cell, enum access_mode mode, uint16_t bits) {
    if (mode & MODE_READ) cell->touched[READ] |= bits;
    if (mode & MODE_WRITE) cell->touched[WRITE] |= bits;
}

// For accesses that may span granules and run past the object's end, as those of string functions do.
hot_inline void record_wide(uint64_t address, uint32_t access_site, uint64_t size, enum access_mode mode) {
    if (unlikely(address >= DIRECTORY_LIMIT || address % CHUNK_SPAN > CHUNK_SPAN - 3 * GRANULE)) {
        record_generally(address, access_site);
        return;
    }
    struct cell *cell = chunk_cell(DIRECTORY[address / CHUNK_SPAN], address);
    struct object *object = &OBJECTS[cell->slot];
    uint64_t clipped = min_u64(size, object->end - address);
    if (unlikely(address >= object->end || (fast_limit && !count_packed(object, mode, clipped)))) {
        record_generally(address, access_site);
        return;
    }
    if (has_byte_states(object->kind)) {
        uint64_t bits = ((1ULL << clipped) - 1) << address % GRANULE;
        mark(cell, mode, bits);
        mark(cell + 1, mode, bits >> GRANULE);
        if (size > GRANULE) mark(cell + 2, mode, bits >> 2 * GRANULE);
    }
    stamp(object, address, size, mode);
    if (fast_limit) pairs_add(access_site, object->site_id, 1);
}

hot_inline void record_narrow(uint64_t address, uint32_t access_site, uint64_t size, enum access_mode mode,
                              void (*record_otherwise)(uint64_t, uint32_t)) {
    if (unlikely(address >= fast_limit || address % GRANULE > GRANULE - size)) {
        record_otherwise(address, access_site);
        return;
    }
    struct cell *cell = chunk_cell(DIRECTORY[address / CHUNK_SPAN], address);
    struct object *object = &OBJECTS[cell->slot];
    if (unlikely(address + size > object->end || !count_packed(object, mode, size))) {
        record_otherwise(address, access_site);
        return;
    }
    mark(cell, mode, ((1U << size) - 1) << address % GRANULE);
    stamp(object, address, size, mode);
    pairs_add(access_site, object->site_id, 1);
}

static __attribute__((noinline)) void record_and_move(uint64_t address, struct window *window) {
    record_generally(address, window->access_site);
    windows_move(window, address);
}

// False if the access is still to be recorded.
hot_inline bool try_window(uint64_t address, struct window *window, uint64_t size, enum access_mode mode) {
    if (window_count_stamped_hit(window, address, size, mode)) return true;
    if (likely(--window->misses_left)) return false;
    record_and_move(address, window);
    return true;
}

static void record_any_size(uint64_t address, struct window *window) {
    const struct access_site *access_site = &ACCESS_SITES[window->access_site];
    if (!try_window(address, window, access_site->size, access_site->mode))
        record_generally(address, window->access_site);
}

#define WIDE(name, size, mode)                                                                               \
    static void name##_##size(uint64_t address, struct window *window) {                                     \
        if (!try_window(address, window, size, mode)) record_wide(address, window->access_site, size, mode); \
    }
#define NARROW(name, size, mode)                                                                             \
    static __attribute__((noinline)) void name##_astride_##size(uint64_t address, uint32_t access_site) {    \
        record_wide(address, access_site, size, mode);                                                       \
    }                                                                                                        \
    static void name##_##size(uint64_t address, struct window *window) {                                     \
        if (!try_window(address, window, size, mode))                                                        \
            record_narrow(address, window->access_site, size, mode, name##_astride_##size);                  \
    }
#define HANDLERS(name, mode)                                                                                 \
    NARROW(name, 1, mode)                                                                                    \
    NARROW(name, 2, mode)                                                                                    \
    NARROW(name, 4, mode)                                                                                    \
    NARROW(name, 8, mode)                                                                                    \
    WIDE(name, 16, mode)                                                                                     \
    WIDE(name, 32, mode)                                                                                     \
    static access_handler *const name##_by_log2_size[] = {name##_1, name##_2,  name##_4,                     \
                                                          name##_8, name##_16, name##_32};

HANDLERS(read, MODE_READ)
HANDLERS(write, MODE_WRITE)
HANDLERS(modify, MODE_MODIFY)

void access_record(uint64_t address, struct window *window, access_handler *on_miss) {
    if (!window_count_plain_hit(window, address)) on_miss(address, window);
}

access_handler *access_handler_for(const struct access_site *access_site) {
    if (access_site->size > 2 * GRANULE || __builtin_popcount(access_site->size) != 1) return record_any_size;
    access_handler *const *handlers = access_site->mode == MODE_READ    ? read_by_log2_size
                                      : access_site->mode == MODE_WRITE ? write_by_log2_size
                                                                        : modify_by_log2_size;
    return handlers[floor_log2(access_site->size)];
}
