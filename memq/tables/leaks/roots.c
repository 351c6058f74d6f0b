#include "memq/tables/leaks/roots.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tables/leaks/program_memory.h"
#include "memq/tables/leaks/thread_descriptors.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"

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

static void add_span(struct finder *finder, uint64_t start, uint64_t end, struct root_owner owner) {
    if (start < end) add_root(finder, (struct reach_root){.address = start, .size = end - start}, owner);
}

// Memory that cannot be written may have been filled before it was protected. What is still as its file has
// it holds no pointer, and a reservation that was never touched may be too vast to look at.
static void add_protected(struct finder *finder, const struct memory_area *area, uint64_t start, uint64_t end,
                          struct root_owner owner) {
    if (!area->is_readable && shadow_next_present(start, end) == end) return;
    bool is_of_module = owner.object && owner.object->kind == OBJECT_GLOBAL;
    while (start < end) {
        uint64_t changed = program_memory_find_page(start, end, PAGE_IS_CHANGED);
        start = program_memory_find_page(changed, end, PAGE_IS_UNCHANGED);
        struct reach_root root = {.address = changed, .size = start - changed, .has_constants = is_of_module};
        if (changed < start) add_root(finder, root, owner);
    }
}

static void add_memory(struct finder *finder, uint64_t start, uint64_t end, struct root_owner owner) {
    for (size_t i = memory_map_first(&finder->map, start); i < finder->map.areas.count; i++) {
        const struct memory_area *area = &finder->map.areas.items[i];
        uint64_t low = max_u64(start, area->start), high = min_u64(end, area->end);
        if (low >= high) return;
        if (area->is_device) continue;  // Reading its memory can have effects.
        if (area->is_writable || (area->is_readable && area->is_shared_memory))
            add_span(finder, low, high, owner);
        else
            add_protected(finder, area, low, high, owner);
    }
}

// Returns where the part of the thread's block ends that is no root as mere memory. Its stack counts only
// from its pointer up. When it ends, its variables die too, and once it is joined so does its descriptor.
static uint64_t add_thread_data(struct finder *finder, const struct thread *thread) {
    struct roots *roots = finder->roots;
    struct root_owner owner = {.thread = thread - THREADS, .is_thread_local = true};
    struct thread_descriptor descriptor;
    if (!thread_descriptor_read(thread, &descriptor)) return thread->stack_end;
    // A thread that is never joined does leak its vector.
    if (!thread->has_ended || !descriptor.is_in_use) {
        roots->dtvs[owner.thread] = descriptor.dtv;
        add_root(finder,
                 (struct reach_root){.words = &roots->dtvs[owner.thread], .size = sizeof *roots->dtvs},
                 owner);
    }
    if (!thread->block_end) return thread->stack_end;
    for (uint64_t i = 0; thread->has_ended && i < descriptor.tls_count; i++) {
        uint64_t block = thread_descriptor_tls_block(&descriptor, i);
        finder->has_failed |= block && !ARRAY_PUSH(&roots->dead_blocks, block);
    }
    if (descriptor.is_in_use)
        add_memory(finder, thread->has_ended ? thread->thread_pointer : thread->stack_end, thread->block_end,
                   owner);
    return thread->block_end;
}

// Of the threads that had one stack in turn, only the last matters.
static void add_around_threads(struct finder *finder, const struct object *object) {
    uint64_t start = object_address(object);
    const struct keyed *stacks = finder->stacks.items, *end = stacks + finder->stacks.count;
    for (const struct keyed *stack = stacks + keyed_lower_bound(stacks, finder->stacks.count, start);
         stack < end && stack->key < object->end; stack++) {
        const struct thread *thread = stack->value;
        if (thread->stack_mapping_id != object->id || (stack + 1 < end && stack[1].key == stack->key))
            continue;
        add_memory(finder, start, thread->stack_start, (struct root_owner){.object = object});
        start = max_u64(start, add_thread_data(finder, thread));
    }
    add_memory(finder, start, object->end, (struct root_owner){.object = object});
}

static void add_objects(struct finder *finder, enum object_kind kind) {
    const struct ranges *layer = &LAYERS[kind];
    for (const struct range *range = ranges_ceiling(layer, 0); range;
         range = ranges_ceiling(layer, range->end))
        add_around_threads(finder, &OBJECTS[range->value]);
}

// While a thread runs on another stack, all of its own is read, but for the dead frames.
static void add_stack(struct finder *finder, uint32_t id) {
    const struct thread *thread = &THREADS[id];
    uint64_t sp = thread->registers[REGISTER_SP];
    bool is_on_it = sp >= thread->stack_start && sp < thread->stack_end;
    // libc's system calls and memq.h keep no pointer below the stack pointer, where those of dead frames
    // linger.
    bool is_tidy = thread->is_in_request || names.functions.items[thread->syscall_function].source.is_runtime;
    uint64_t red_zone = is_tidy ? 0 : STACK_RED_ZONE;
    uint64_t start = is_on_it ? max_u64(sp - red_zone, thread->stack_start) : thread->stack_start;
    add_memory(finder, start, thread->stack_end, (struct root_owner){.thread = id});
    bool is_in_mapping = address_map_find(OBJECT_MMAP, thread->stack_start);
    if (id == MAIN_THREAD || !is_in_mapping) add_thread_data(finder, thread);
}

// The native recorder does not see libc map a stack, and so has no object for it.
static void add_ended_threads(struct finder *finder) {
    const struct keyed *end = finder->stacks.items + finder->stacks.count;
    for (const struct keyed *stack = finder->stacks.items; stack < end; stack++) {
        const struct thread *thread = stack->value;
        if (thread->has_ended && !thread->stack_mapping_id &&
            !(stack + 1 < end && stack[1].key == stack->key))
            add_thread_data(finder, thread);
    }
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
        finder->has_failed |= area->is_file && area->is_readable && !ARRAY_PUSH(&finder->roots->files, file);
    }
}

bool roots_find(struct roots *roots) {
    struct finder finder = {.roots = roots};
    if (!(roots->dtvs = calloc(THREAD_COUNT, sizeof *roots->dtvs))) return false;
    finder.has_failed =
        !memory_map_read(&finder.map) || !list_stacks(&finder) || !dead_frames_find(&roots->dead_frames);
    add_objects(&finder, OBJECT_GLOBAL);
    roots->global_count = roots->roots.count;
    for (uint32_t id = 1; id < THREAD_COUNT; id++)
        if (!THREADS[id].has_ended) add_stack(&finder, id);
    if (run_is_native()) add_ended_threads(&finder);
    add_objects(&finder, OBJECT_MMAP);
    add_memory(&finder, RUN->brk_start, RUN->brk_end, (struct root_owner){0});
    for (uint32_t id = 1; id < THREAD_COUNT; id++) {
        struct reach_root registers = {.words = THREADS[id].registers, .size = sizeof THREADS[id].registers};
        if (!THREADS[id].has_ended) add_root(&finder, registers, (struct root_owner){.thread = id});
    }
    roots->interpreter_root = roots->roots.count;
    add_root(&finder, (struct reach_root){0}, (struct root_owner){0});
    add_files(&finder);
    ARRAY_SORT(&roots->dead_blocks, compare_addresses);
    free(finder.map.areas.items);
    free(finder.stacks.items);
    return !finder.has_failed;
}

void roots_deinit(struct roots *roots) {
    free(roots->roots.items);
    free(roots->owners.items);
    free(roots->files.items);
    free(roots->dtvs);
    free(roots->dead_frames.spans.items);
    free(roots->dead_blocks.items);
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

// The main thread's variables lie below its descriptor, in a mapping that the loader uses for much else.
static bool is_main_thread_local(uint64_t address) {
    enum { MOST_PADDING = 64 };
    uint64_t pointer = THREADS[MAIN_THREAD].thread_pointer, size = 0;
    for (uint32_t id = 1; id < MODULE_COUNT; id++) {
        const struct binary_info *info = binaries_info(id);
        if (info && info->tls_size) size += round_up(info->tls_size, MOST_PADDING);
    }
    return pointer && address + size >= pointer && address < pointer + THREAD_DESCRIPTOR_BYTES;
}

char *roots_describe(const struct roots *roots, uint32_t root, uint64_t position) {
    static const char *const registers[] = REGISTER_NAMES;
    const struct root_owner *owner = &roots->owners.items[root];
    if (root == roots->interpreter_root)
        return sqlite3_mprintf("%s's collector", interpreters[RUN->interpreter.build.id]->name);
    if (owner->is_thread_local) return sqlite3_mprintf("thread-local storage of thread %u", owner->thread);
    if (roots->roots.items[root].words)
        return sqlite3_mprintf("register %s of thread %u", registers[position], owner->thread);
    if (owner->thread) return sqlite3_mprintf("stack of thread %u", owner->thread);
    if (is_main_thread_local(position))
        return sqlite3_mprintf("thread-local storage of thread %u", MAIN_THREAD);
    if (!owner->object) return sqlite3_mprintf("brk area");
    if (owner->object->kind == OBJECT_GLOBAL) return describe_global(position);
    return sqlite3_mprintf("mapping %llu", owner->object->id);
}
