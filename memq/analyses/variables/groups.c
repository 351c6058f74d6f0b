#include "memq/analyses/variables/groups.h"

#include "memq/analyses/variables/frames.h"
#include "memq/analyses/variables/touches.h"
#include "memq/arch/arch.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"
#include "memq/tool/valgrind/valgrind.h"

struct group {
    uint64_t count;  // of the times that it lay at `distance` from a frame of `function`
    uint64_t distance;
    const struct function *function;  // NULL until it has touches of its own
    struct group_members {
        uint32_t count;
        bool has_tried;
        struct group_member each[];
    } * members;
};

static struct map groups;  // by a hash of the members

struct group *groups_get(const struct group_member *members, uint32_t count) {
    uint64_t key = 0;
    for (const struct group_member *member = members; member < members + count; member++)
        key = hash_mix(hash_mix(key, member->probe->access_site),
                       (uint64_t)member->offset << 32 | (uint32_t)member->sp_offset);
    uint64_t *entry = map_at(&groups, key | 1);
    if (*entry) return (struct group *)*entry;
    struct group *group = arena_allocate(sizeof *group);
    group->distance = INT64_MAX;
    group->members = VG_(perm_malloc)(sizeof *group->members + count * sizeof *members, sizeof(void *));
    *group->members = (struct group_members){.count = count};
    VG_(memcpy)(group->members->each, members, count * sizeof *members);
    *entry = (uint64_t)group;
    return group;
}

// Gives the group touches that count with it, if all its members have lasting ones.
static void settle(struct group *group, uint64_t address, uint64_t sp) {
    const struct group_member *members = group->members->each, *end = members + group->members->count;
    for (const struct group_member *member = members; member < end; member++) {
        uint64_t own = address + member->offset;
        if (own + STACK_RED_ZONE < sp + member->sp_offset || own >= CALLS->running->base ||
            !frames_find_lasting(own, member->probe))
            return;
    }
    for (const struct group_member *member = members; member < end; member++) {
        struct touch touch = *frames_find_lasting(address + member->offset, member->probe);
        touch.count = 0;
        touch.group_count = &group->count;
        if (touch.home) arena_append(REGION_TOUCHES, &touch, sizeof touch);
    }
    group->distance = address - CALLS->top->sp;
    group->function = CALLS->top->edge->callee;
}

static __attribute__((noinline)) void record_each(uint64_t address, struct group *group, uint64_t sp) {
    struct group_members *members = group->members;
    if (!members->has_tried) settle(group, address, sp);
    members->has_tried = true;
    for (const struct group_member *member = members->each; member < members->each + members->count; member++)
        probes_record(address + member->offset, member->probe, sp + member->sp_offset);
}

void groups_record(uint64_t address, struct group *group, uint64_t sp) {
    const struct frame *top = CALLS->top;
    if (likely(address - top->sp == group->distance && top->edge && top->edge->callee == group->function &&
               !ACCOUNTING->is_counting_off))
        group->count++;
    else
        record_each(address, group, sp);
}
