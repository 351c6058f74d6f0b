#include "memq/native/collector/stacks.h"

#include "memq/native/collector/modules.h"
#include "memq/native/collector/program.h"
#include "memq/native/collector/tail_calls.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/code/write/interpreted.h"

// The locations between one frame's function and its caller, innermost first. The preloaded library has none.
struct step {
    uint32_t count;
    uint32_t locations[MAX_TAIL_CALLS + 1];
};

static struct map steps;  // by a hash of both frames

// Other code may come to an unloaded module's addresses.
static void forget_outdated_steps(void) {
    static uint64_t generation;
    if (generation == modules_generation) return;
    generation = modules_generation;
    for (uint64_t i = 0; i < map_capacity(&steps); i++)
        arena_release((void *)map_entries(&steps)[i].value, sizeof(struct step));
    arena_release(map_entries(&steps), map_capacity(&steps) * sizeof(struct map_entry));
    steps = (struct map){0};
}

static void add_location(struct step *step, uint64_t address, bool is_jump) {
    uint32_t function = modules_function_at(address);
    if (!modules_is_own(FUNCTIONS[function].module))
        step->locations[step->count++] = code_location(address, function, is_jump);
}

static const struct step *step_between(uint64_t inner, uint64_t outer) {
    uint64_t key = hash_mix(hash_mix(0, inner), outer) | 1;
    struct step *step = (struct step *)map_get(&steps, key);
    if (likely(step)) return step;
    *map_at(&steps, key) = (uint64_t)(step = arena_allocate(sizeof *step));
    struct call_path path = outer & FRAME_IS_EXACT ? (struct call_path){.call = outer - FRAME_IS_EXACT}
                                                   : tail_calls_find(outer, inner);
    while (path.jump_count) add_location(step, path.jumps[--path.jump_count], true);
    add_location(step, path.call, false);
    return step;
}

static bool is_library_operator(uint32_t location) {
    struct allocator_role role = FUNCTIONS[LOCATIONS[location].function].allocator;
    return role.id && role.vendor == VENDOR_RUNTIME && allocator_functions[role.id].traits & IS_OPERATOR;
}

// An interpreter's frames stand outside the call of its loop that runs them.
static bool is_in_loop(uint32_t location) {
    const struct running_interpreter *running = &RUN->interpreter;
    return FUNCTIONS[LOCATIONS[location].function].address ==
           running->build.loop + MODULES[running->module].bias;
}

static uint32_t entry_location(uint32_t function) {
    return code_location(FUNCTIONS[function].address, function, false);
}

// The first frame is the function that the program called, and not the malloc under its `new`.
uint32_t stacks_from_frames(const uint64_t *frames, size_t count, const interpreted_frames *interpreted,
                            bool is_cut) {
    static uint32_t all[MAX_FRAMES * (MAX_TAIL_CALLS + 2)];
    const struct interpreted_frame *next = interpreted->items,
                                   *end = next + min_u64(interpreted->count, MAX_FRAMES);
    uint32_t *locations = all, depth = 1;
    forget_outdated_steps();
    locations[0] = entry_location(modules_function_at(frames[0]));
    for (size_t i = 1; i < min_u64(count, MAX_FRAMES); i++) {
        uint64_t inner =
            frames[i - 1] & FRAME_IS_EXACT ? frames[i - 1] - FRAME_IS_EXACT : frames[i - 1] - (i > 1);
        const struct step *step = step_between(inner, frames[i]);
        for (uint32_t j = 0; j < step->count; j++) locations[depth++] = step->locations[j];
        for (bool is_done = next == end || !is_in_loop(locations[depth - 1]); !is_done; next++) {
            locations[depth++] = next->location;
            is_done = next->begins_loop || next + 1 == end;
        }
    }
    for (; depth > 1 && is_library_operator(locations[1]); locations++, depth--)
        locations[1] = entry_location(LOCATIONS[locations[1]].function);
    uint32_t limit = RUN->settings.stack_limit;
    uint32_t abridged = interpreted->count && !limit ? interpreted_import_stack(locations, depth) : 0;
    if (abridged) return abridged;
    struct stack key = {.locations = locations,
                        .depth = min_u64(depth, limit ? limit : STACK_EXACT_DEPTH),
                        .outer = PATH_EMPTY,
                        .is_cut = limit && (is_cut || depth > limit)};
    if (is_cut && !limit) RUN->notices |= NOTICE_STACK_TOO_DEEP;
    while (!limit && depth > key.depth) key.outer = stacks_extend_path(key.outer, locations[--depth]);
    return stacks_intern(&key);
}
