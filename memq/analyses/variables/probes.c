#include "memq/analyses/variables/probes.h"

#include "memq/analyses/variables/frames.h"
#include "memq/analyses/variables/touches.h"
#include "memq/arch/arch.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/valgrind/valgrind.h"

enum { LARGE_BLOCK = 4096 };

static struct map probes;  // by access site

struct probe *probes_get(uint32_t id) {
    uint64_t *entry = map_at(&probes, id);
    if (*entry) return (struct probe *)*entry;
    const struct access_site *access_site = &ACCESS_SITES[id];
    const struct basic_block *block = &BASIC_BLOCKS[access_site->bb];
    struct probe *probe = VG_(perm_malloc)(sizeof *probe, sizeof(void *));
    *probe = (struct probe){.touch = NO_TOUCH,
                            .access_site = id,
                            .size = access_site->size,
                            .length = LENGTHS[block->first_length + access_site->instruction],
                            .is_write = access_site->mode == MODE_WRITE,
                            .address = access_site_address(access_site)};
    *entry = (uint64_t)probe;
    return probe;
}

static void imply(uint32_t access_site, const struct touch *like) {
    touches_find(access_site, like->home, touch_shape(like), false)->is_implied = true;
}

void probes_record_implied(uint64_t address, uint32_t access_site) {
    struct static_place place = homes_find_global(address);
    if (!place.home) return;
    touch_in(probes_get(access_site), place.home, address - place.span.start, place.span.end - address)
        ->is_implied = true;
}

void probes_imply_prefix(uint32_t prefix, uint32_t whole) {
    for (uint32_t i = 0; i < BASIC_BLOCKS[prefix].access_site_count; i++) {
        const struct probe *probe =
            (struct probe *)map_get(&probes, BASIC_BLOCKS[whole].first_access_site + i);
        if (probe && probe->touch->is_implied)
            imply(BASIC_BLOCKS[prefix].first_access_site + i, probe->touch);
    }
}

static __attribute__((noinline)) void record_elsewhere(uint64_t address, struct probe *probe,
                                                       const struct object *object) {
    struct static_place *place = &probe->place;
    if (address < place->span.start || address >= place->span.end || probe->object_id != object->id ||
        probe->epoch != homes_epoch) {
        if (object->kind == OBJECT_STACK && frames_record_in_waiting_stack(address, probe, object)) return;
        *place = object->kind == OBJECT_GLOBAL
                     ? homes_find_global(address)
                     : homes_find_thread_local(address, object->kind == OBJECT_HEAP);
        if (object->kind == OBJECT_STACK && !place->home) place->span.end = 0;
        probe->object_id = object->id;
        probe->epoch = homes_epoch;
    }
    if (place->home)
        touch_in(probe, place->home, address - place->span.start, place->span.end - address)->count++;
}

// A wide access that begins in a node's links or counts may end in its element.
static __attribute__((noinline)) void record_in_site(uint64_t address, struct probe *probe,
                                                     const struct object *object, const struct home *home) {
    uint64_t offset = address - object_address(object) - home->start, room = object->end - address;
    if (unlikely((int64_t)offset < 0)) {
        if (-offset >= probe->size) return;
        room = probe->size + offset;
        offset = 0;
    }
    touch_in(probe, home, offset, room)->count++;
}

// Thread-local blocks lie in what the loader allocated or mapped, or at the top of a thread's stack.
static __attribute__((noinline)) void record_off_stack(uint64_t address, struct probe *probe) {
    const struct object *object = &OBJECTS[shadow_cell(address)->slot];
    if (unlikely(address >= object->end)) object = address_map_resolve(address);
    uint32_t id = is_real_site(object->site_id) ? homes_of_site(object->site_id) : SITE_OF_LOADER;
    if (id == SITE_OF_LOADER || (id == SITE_UNTYPED && object->kind != OBJECT_HEAP)) {
        record_elsewhere(address, probe, object);
        return;
    }
    const struct home *home = id == SITE_UNTYPED ? NULL : &HOMES[id];
    if (object->size >= LARGE_BLOCK && object->kind == OBJECT_HEAP)
        probe->block =
            (struct known_block){object_address(object), object->size, object, object->id, home, homes_epoch};
    if (home) record_in_site(address, probe, object, home);
}

hot_inline bool still_holds(const struct known_block *block, uint64_t address) {
    return address - block->start < block->size && block->object->id == block->id && block->object->end &&
           !(block->object->flags & OBJECT_IS_HOST) && block->epoch == homes_epoch;
}

void probes_record(uint64_t address, struct probe *probe, uint64_t sp) {
    if (unlikely(ACCOUNTING->is_counting_off)) return;
    if (still_holds(&probe->block, address)) {
        if (probe->block.home) record_in_site(address, probe, probe->block.object, probe->block.home);
    } else if (address + STACK_RED_ZONE >= sp && address < CALLS->running->base) {
        frames_record(address, probe, sp);
    } else {
        record_off_stack(address, probe);
    }
}
