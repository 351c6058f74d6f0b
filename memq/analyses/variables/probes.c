#include "memq/analyses/variables/probes.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/valgrind/valgrind.h"

enum { LARGE_BLOCK = 4096 };

static struct map probes;       // by access site
static struct map touch_index;  // by a hash of all but the count

struct probe *probes_get(uint32_t id) {
    uint64_t *entry = map_at(&probes, id);
    if (*entry) return (struct probe *)*entry;
    const struct access_site *access_site = &ACCESS_SITES[id];
    const struct basic_block *block = &BASIC_BLOCKS[access_site->bb];
    struct probe *probe = VG_(perm_malloc)(sizeof *probe, sizeof(void *));
    *probe = (struct probe){.touch = TOUCHES,
                            .access_site = id,
                            .size = access_site->size,
                            .length = LENGTHS[block->first_length + access_site->instruction],
                            .is_write = access_site->mode == MODE_WRITE,
                            .address = access_site_address(access_site)};
    *entry = (uint64_t)probe;
    return probe;
}

static __attribute__((noinline)) struct touch *find_touch(struct touch touch) {
    uint64_t hash = hash_mix(0, (uint64_t)touch.access_site << 32 | touch.home);
    hash = hash_mix(hash_mix(hash, (uint64_t)touch.offset << 32 | touch.size), touch.is_later);
    uint64_t *id = map_at(&touch_index, hash | 1);
    if (!*id) *id = arena_append(REGION_TOUCHES, &touch, sizeof touch);
    return &TOUCHES[*id];
}

// The start of the run that holds all of an access, or else its own `offset`.
hot_inline uint64_t start_of_run(const struct home *home, uint64_t offset, uint64_t size) {
    const struct span *run = home->runs;
    for (uint32_t count = home->run_count; count > 1; count -= count / 2)
        if (run[count / 2].start <= offset) run += count / 2;
    return offset >= run->start && offset + size <= run->end ? run->start : offset;
}

// For an access `offset` bytes into a home that has `room` bytes left from there.
hot_inline struct touch describe(const struct probe *probe, const struct home *home, uint64_t offset,
                                 uint64_t room) {
    struct touch touch = {
        .access_site = probe->access_site, .home = home - HOMES, .size = min_u64(probe->size, room)};
    if (!home->period) return touch;
    offset += home->skipped;
    if (offset >= home->period) {
        offset %= home->period;
        touch.is_later = home->kind == HOME_SITE;
    }
    touch.offset = home->run_count ? start_of_run(home, offset, touch.size) : offset;
    return touch;
}

hot_inline void count(struct probe *probe, const struct home *home, uint64_t offset, uint64_t room) {
    if (unlikely(ACCOUNTING->is_counting_off)) return;
    struct touch touch = describe(probe, home, offset, room);
    const struct touch *last = probe->touch;
    if (unlikely(last->home != touch.home || last->offset != touch.offset || last->size != touch.size ||
                 last->is_later != touch.is_later))
        probe->touch = find_touch(touch);
    probe->touch->count++;
}

void probes_record_implied(uint64_t address, struct probe *probe) {
    struct static_place place = homes_find_global(address);
    if (!place.home) return;
    struct touch touch = describe(probe, place.home, address - place.span.start, place.span.end - address);
    touch.is_implied = true;
    find_touch(touch);
}

// An open call, and where its function is now.
struct activation {
    const struct frame *frame;
    uint64_t code;  // 0 when unknown
    uint64_t sp;    // 0 when it says nothing of where variables are
    bool is_accessor;
};

hot_inline uint64_t offset_in(const struct home *home, const struct activation *at, uint64_t address) {
    uint64_t anchor = home->kind == HOME_FRAME ? at->frame->sp + RETURN_ADDRESS_SIZE : at->sp;
    return address - ((anchor - home->lead) & ~(uint64_t)home->slack) - home->start;
}

// A variable that moves is in its slot only after the instruction that stores it there. Its slot may also be
// that of a fixed variable with the same value.
static const struct home *search_frame(const struct probe *probe, struct home_list homes,
                                       const struct activation *at, uint64_t address) {
    const struct home *found = NULL;
    for (const struct home *home = homes.first; home < homes.end; home++) {
        uint64_t code =
            at->code + (at->is_accessor && probe->is_write && !home->is_fixed ? probe->length : 0);
        if (offset_in(home, at, address) >= home->size || code < home->code_start || code >= home->code_end)
            continue;
        if (home->is_fixed) return home;
        if (!found) found = home;
    }
    return found;
}

hot_inline bool record_in_frame(struct probe *probe, const struct activation *at, uint64_t address) {
    if (unlikely(at->frame->sp == UINT64_MAX)) return false;
    const struct function_homes *homes = homes_of_function(at->frame->edge->callee - FUNCTIONS);
    if (homes->list.first == homes->list.end) return false;
    const struct home *home = probe->home;
    uint64_t distance = address - at->frame->sp;
    bool is_as_before = probe->code == at->code && at->code &&
                        ((probe->distance == distance && !homes->is_realigned) ||
                         (home && home->is_fixed && offset_in(home, at, address) < home->size));
    if (!is_as_before) {
        home = search_frame(probe, homes->list, at, address);
        // A callee's own frame is tried before its caller's, and a miss there must not evict the hit.
        if (!home && address > at->frame->sp) return false;
        probe->home = home;
        probe->code = at->code;
        probe->distance = distance;
    }
    if (!home) return false;
    uint64_t offset = offset_in(home, at, address);
    count(probe, home, offset, home->size - offset);
    return true;
}

// The innermost of the frames from `outermost` to `top` that began at or above `address`.
static const struct frame *frame_above(const struct frame *outermost, const struct frame *top,
                                       uint64_t address) {
    while (outermost < top) {
        const struct frame *middle = top - (top - outermost) / 2;
        if (middle->sp >= address)
            outermost = middle;
        else
            top = middle - 1;
    }
    return outermost;
}

static struct activation caller_of(const struct frame *callee) {
    return (struct activation){callee - 1, LOCATIONS[callee->location].address,
                               callee->sp + RETURN_ADDRESS_SIZE, false};
}

// What a call passes on the stack lies in the caller's frame, but is the callee's parameter.
static void record_in_context(struct probe *probe, const struct shadow_stack *context,
                              const struct activation *top, uint64_t address) {
    const struct frame *owner = frame_above(context->frames, top->frame, address);
    if (owner == top->frame) {
        record_in_frame(probe, top, address);
        return;
    }
    const struct frame *callee = frame_above(owner, top->frame, owner[1].sp);
    struct activation inner = callee == top->frame ? *top : caller_of(callee + 1),
                      outer = caller_of(owner + 1);
    if (!record_in_frame(probe, &inner, address)) record_in_frame(probe, &outer, address);
}

// False unless the address is among the frames of another thread, or of code that a signal interrupted.
static bool record_in_waiting_stack(struct probe *probe, const struct object *stack, uint64_t address) {
    bool is_own = stack->thread_id == NOW->thread;
    const struct shadow_stack *context =
        is_own ? CALLS->running->interrupted : THREADS[stack->thread_id].shadow_stack;
    while (context && address >= context->base) context = context->interrupted;
    if (!context || address + STACK_RED_ZONE < context->lowest) return false;
    struct activation top = {.frame = context->top};
    ThreadId tid;
    Addr low, high;
    for (VG_(thread_stack_reset_iter)(&tid); !is_own && VG_(thread_stack_next)(&tid, &low, &high);)
        if (low <= top.frame->sp && low + STACK_RED_ZONE >= context->lowest && top.frame->sp <= high)
            top.code = VG_(get_IP)(tid), top.sp = low;
    record_in_context(probe, context, &top, address);
    return true;
}

static __attribute__((noinline)) void record_elsewhere(uint64_t address, struct probe *probe,
                                                       const struct object *object) {
    struct static_place *place = &probe->place;
    if (address < place->span.start || address >= place->span.end || probe->object_id != object->id ||
        probe->epoch != homes_epoch) {
        if (object->kind == OBJECT_STACK && record_in_waiting_stack(probe, object, address)) return;
        *place = object->kind == OBJECT_GLOBAL
                     ? homes_find_global(address)
                     : homes_find_thread_local(address, object->kind == OBJECT_HEAP);
        if (object->kind == OBJECT_STACK && !place->home) place->span.end = 0;
        probe->object_id = object->id;
        probe->epoch = homes_epoch;
    }
    if (place->home) count(probe, place->home, address - place->span.start, place->span.end - address);
}

// A wide access that begins in a node's links or counts may end in its element.
static __attribute__((noinline)) void count_overhang(const struct probe *probe, const struct home *home,
                                                     uint64_t size) {
    if (!ACCOUNTING->is_counting_off) find_touch(describe(probe, home, 0, size))->count++;
}

static __attribute__((noinline)) void record_in_site(uint64_t address, struct probe *probe,
                                                     const struct object *object, const struct home *home) {
    uint64_t offset = address - object_address(object);
    if (offset >= home->start)
        count(probe, home, offset - home->start, object->end - address);
    else if (unlikely(offset + probe->size > home->start))
        count_overhang(probe, home, offset + probe->size - home->start);
}

static __attribute__((noinline)) void record_on_stack(uint64_t address, struct probe *probe, uint64_t sp) {
    struct activation top = {CALLS->top, probe->address, probe->moves_stack ? 0 : sp, true};
    if (likely(address <= top.frame->sp))
        record_in_frame(probe, &top, address);
    else
        record_in_context(probe, CALLS->running, &top, address);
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
    if (still_holds(&probe->block, address)) {
        if (probe->block.home) record_in_site(address, probe, probe->block.object, probe->block.home);
    } else if (address + STACK_RED_ZONE >= sp && address < CALLS->running->base) {
        record_on_stack(address, probe, sp);
    } else {
        record_off_stack(address, probe);
    }
}
