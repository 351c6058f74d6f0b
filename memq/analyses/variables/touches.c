#include "memq/analyses/variables/touches.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"

enum { RECENT_TOUCHES = 1 << 14 };

static struct map touch_ids;  // by a hash of all but the count
static uint32_t recent_ids[RECENT_TOUCHES];

static __attribute__((noinline)) uint32_t intern(uint32_t access_site, uint32_t home, uint64_t shape,
                                                 bool is_later) {
    uint64_t hash = hash_mix(hash_mix(hash_mix(0, (uint64_t)access_site << 32 | home), shape), is_later);
    uint64_t *id = map_at(&touch_ids, hash | 1);
    struct touch touch = {
        .access_site = access_site, .home = home, .offset = shape >> 32, .size = shape, .is_later = is_later};
    if (!*id) *id = arena_append(REGION_TOUCHES, &touch, sizeof touch);
    return *id;
}

struct touch *touches_find(uint32_t access_site, uint32_t home, uint64_t shape, bool is_later) {
    uint32_t *id = &recent_ids[(access_site * 40503 + home * 2731 + (shape >> 32) * 3 + shape + is_later) %
                               RECENT_TOUCHES];
    const struct touch *touch = &TOUCHES[*id];
    if (touch->access_site != access_site || touch->home != home || touch_shape(touch) != shape ||
        touch->is_later != is_later)
        *id = intern(access_site, home, shape, is_later);
    return &TOUCHES[*id];
}
