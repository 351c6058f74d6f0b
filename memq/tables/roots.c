#include "memq/tables/roots.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "memq/tables/binaries.h"
#include "memq/tables/names.h"
#include "memq/tables/program_memory.h"

struct finder {
    struct roots *roots;
    struct memory_map map;
    ARRAY(struct keyed) stacks;  // of all threads by start, ended ones too while their mapping lasts
    bool has_failed;
};

static void add_root(struct finder *finder, struct reach_root root, struct root_owner owner) {
    finder->has_failed |=
        !ARRAY_PUSH(&finder->roots->roots, root) || !ARRAY_PUSH(&finder->roots->owners, owner);
}

static void add_writable(struct finder *finder, uint64_t start, uint64_t end, struct root_owner owner) {
    for (size_t i = memory_map_first(&finder->map, start); i < finder->map.areas.count; i++) {
        const struct memory_area *area = &finder->map.areas.items[i];
        uint64_t low = max_u64(start, area->start), high = min_u64(end, area->end);
        if (low >= high) return;
        if (area->is_writable && !area->is_device)
            add_root(finder, (struct reach_root){.address = low, .size = high - low}, owner);
    }
}

// A stack counts only from its pointer up, and not at all once its thread has ended.
static void add_around_stacks(struct finder *finder, const struct object *object) {
    uint64_t start = object_address(object);
    size_t first = keyed_lower_bound(finder->stacks.items, finder->stacks.count, start);
    for (size_t i = first; i < finder->stacks.count && finder->stacks.items[i].key < object->end; i++) {
        const struct thread *thread = finder->stacks.items[i].value;
        if (thread->stack_mapping_id != object->id) continue;
        add_writable(finder, start, thread->stack_start, (struct root_owner){.object = object});
        start = max_u64(start, thread->stack_end);
    }
    add_writable(finder, start, object->end, (struct root_owner){.object = object});
}

static void add_objects(struct finder *finder, enum object_kind kind) {
    const struct ranges *layer = &PROFILE->placement.layers[kind];
    for (const struct range *range = ranges_ceiling(layer, 0); range;
         range = ranges_ceiling(layer, range->end))
        add_around_stacks(finder, &OBJECTS[range->value]);
}

// While a thread runs on another stack, how much of its own is in use is not known.
static void add_stack(struct finder *finder, uint32_t id) {
    const struct thread *thread = &THREADS[id];
    uint64_t sp = thread->registers[REGISTER_SP];
    bool is_on_it = sp >= thread->stack_start && sp < thread->stack_end;
    // libc's system calls and memq.h keep no pointer below the stack pointer, where those of dead frames
    // linger.
    bool is_tidy = thread->is_in_request || names.functions.items[thread->syscall_function].source.is_runtime;
    uint64_t red_zone = is_tidy ? 0 : STACK_RED_ZONE;
    uint64_t start = is_on_it ? max_u64(sp - red_zone, thread->stack_start) : thread->stack_start;
    add_writable(finder, start, thread->stack_end, (struct root_owner){.thread = id});
}

static bool list_stacks(struct finder *finder) {
    for (uint32_t id = 1; id < THREAD_COUNT; id++)
        if (!ARRAY_PUSH(&finder->stacks, (struct keyed){THREADS[id].stack_start, &THREADS[id]})) return false;
    return sort_keyed(finder->stacks.items, finder->stacks.count);
}

static void add_files(struct finder *finder) {
    for (size_t i = 0; i < finder->map.areas.count; i++) {
        const struct memory_area *area = &finder->map.areas.items[i];
        struct reach_mapping file = {area->start, area->end, area->is_executable};
        finder->has_failed |= area->is_file && !ARRAY_PUSH(&finder->roots->files, file);
    }
}

bool roots_find(struct roots *roots) {
    struct finder finder = {.roots = roots};
    finder.has_failed = !memory_map_read(&finder.map) || !list_stacks(&finder);
    add_objects(&finder, OBJECT_GLOBAL);
    roots->global_count = roots->roots.count;
    for (uint32_t id = 1; id < THREAD_COUNT; id++)
        if (!THREADS[id].has_ended) add_stack(&finder, id);
    add_objects(&finder, OBJECT_MMAP);
    add_writable(&finder, PROFILE->run.brk_start, PROFILE->run.brk_end, (struct root_owner){0});
    for (uint32_t id = 1; id < THREAD_COUNT; id++) {
        struct reach_root registers = {.words = THREADS[id].registers, .size = sizeof THREADS[id].registers};
        if (!THREADS[id].has_ended) add_root(&finder, registers, (struct root_owner){.thread = id});
    }
    add_files(&finder);
    free(finder.map.areas.items);
    free(finder.stacks.items);
    return !finder.has_failed;
}

void roots_deinit(struct roots *roots) {
    free(roots->roots.items);
    free(roots->owners.items);
    free(roots->files.items);
}

static char *describe_global(uint64_t address) {
    uint32_t id = MODULE_COUNT - 1;
    while (id && (address < MODULES[id].start || address >= MODULES[id].end)) id--;
    struct binary *binary = binaries_of(id);
    struct binary_global global;
    binaries_lock();
    bool is_named = binary && binary_global_at(binary, address - MODULES[id].bias, &global);
    binaries_unlock();
    if (is_named) return sqlite3_mprintf("%s", global.name);
    return sqlite3_mprintf("%s+0x%llx", id ? basename(MODULES[id].path) : "global",
                           address - MODULES[id].bias);
}

char *roots_describe(const struct roots *roots, uint32_t root, uint64_t position) {
    static const char *const registers[] = REGISTER_NAMES;
    const struct root_owner *owner = &roots->owners.items[root];
    if (roots->roots.items[root].words)
        return sqlite3_mprintf("register %s of thread %u", registers[position], owner->thread);
    if (owner->thread) return sqlite3_mprintf("stack of thread %u", owner->thread);
    if (!owner->object) return sqlite3_mprintf("brk area");
    if (owner->object->kind == OBJECT_GLOBAL) return describe_global(position);
    return sqlite3_mprintf("mapping %llu", owner->object->id);
}
