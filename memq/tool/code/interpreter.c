#include "memq/tool/code/interpreter.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/calls/write/calls.h"
#include "memq/recording/calls/write/contexts.h"
#include "memq/recording/calls/write/interpreted.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/sites.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/recording/heap/write/blocks.h"
#include "memq/recording/run/run.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/valgrind/guest.h"

static const struct link_module *interpreter_layout;
static uint64_t pool_stubs[INTERPRETER_COUNT];
static struct interpreter_mapping first_pool;

// An extension may bring a second copy of the interpreter along, which then does not run.
void interpreter_add_module(uint32_t id, const struct link_module *layout) {
    for (int i = 1; i < INTERPRETER_COUNT; i++)
        if (layout->pool_stubs[i]) pool_stubs[i] = layout->pool_stubs[i] + layout->bias;
    struct running_interpreter *running = &RUN->interpreter;
    if (!layout->interpreter.id) return;
    if (running->module && running->module != id &&
        guest_can_access(running->build.loop + MODULES[running->module].bias, 1, VKI_PROT_EXEC))
        return;
    *running = (struct running_interpreter){.build = layout->interpreter, .module = id};
    interpreter_layout = layout;
}

static bool divert(const struct interpreter *interpreter, struct interpreter_mapping mapping) {
    const struct link_module *layout = interpreter_layout;
    for (uint32_t i = 0; i < layout->segment_count; i++) {
        uint64_t start = round_up(layout->segments[i].start + layout->bias, sizeof *mapping.data);
        uint64_t end = layout->segments[i].start + layout->bias + layout->segments[i].size;
        // The loader protects the first part of a segment once it has relocated it.
        while (start < end && !guest_can_access(start, 1, VKI_PROT_WRITE))
            start = round_up(start + 1, VKI_PAGE_SIZE);
        mapping.data = (uint64_t *)start;
        mapping.data_end = (uint64_t *)end;
        if (start < end && guest_can_access(start, end - start, VKI_PROT_WRITE) &&
            interpreter->divert_pool(&mapping))
            return true;
    }
    return false;
}

void interpreter_after_mmap(ThreadId tid, uint64_t start, uint64_t size) {
    struct running_interpreter *running = &RUN->interpreter;
    const struct interpreter *interpreter = interpreters[running->build.id];
    if (!interpreter || size < interpreter->smallest_pool) return;
    const struct frame *caller = CALLS->top;
    while (caller->edge && caller->sp == CALLS->top->sp) caller--;
    if (!caller->edge || caller->edge->callee->module != running->module) return;

    struct interpreter_mapping mapping = {.memory = (void *)start,
                                          .size = size,
                                          .function = caller->edge->callee->address,
                                          .return_address = *(const uint64_t *)caller->sp,
                                          .stub = pool_stubs[running->build.id]};
    // An interpreter that is started a second time goes back to its pool.
    if (running->has_run && (mapping.function != first_pool.function || size != first_pool.size)) return;
    if (!running->has_run) first_pool = mapping;
    if (mapping.stub && mapping.return_address == first_pool.return_address &&
        guest_can_access(start, size, VKI_PROT_WRITE) && divert(interpreter, mapping)) {
        guest_set_register(tid, GUEST_RESULT, -VKI_ENOMEM);
        running->has_diverted_pool = true;
    } else {
        running->has_unseen_objects = true;
    }
}

static bool read_global(void *context, uint64_t address, void *buffer, size_t size) {
    const struct module *module = context;
    if (address < module->start || address >= module->end) return false;
    const struct object *segment = address_map_resolve(address);
    if (segment->kind != OBJECT_GLOBAL || address + size > segment->end) return false;
    VG_(memcpy)(buffer, (const void *)address, size);
    return true;
}

// A block may outlast its slab.
static bool is_small(const struct object *block) {
    enum { SMALL_BYTES = 2048 };
    return block->kind == OBJECT_HEAP && !(block->flags & OBJECT_IS_OBSERVED) && block->size <= SMALL_BYTES;
}

void interpreter_before_store(uint64_t address, uint32_t location, uint64_t clock) {
    if (!RUN->interpreter.has_diverted_pool) return;
    const struct cell *cell = shadow_cell(address);
    struct object *block = &OBJECTS[cell->slot];
    if (!(cell->touched[READ] >> address % GRANULE & 1) || address >= block->end || !is_small(block)) return;
    const struct interpreter_build *build = &RUN->interpreter.build;
    const struct interpreter_memory globals = {&MODULES[RUN->interpreter.module], read_global};
    uint64_t start = object_address(block);
    if (!interpreters[build->id]->begins_object(build, (const uint64_t *)start, block->size, address - start,
                                                &globals))
        return;
    interpreted_update_line();
    uint32_t stack = calls_backtrace_through(location, STACKS[SITES[block->site_id].stack].locations[0]);
    contexts_note_allocation(block->size);
    heap_record_reuse((struct heap_event){NOW->clock = clock, NOW->thread, stack}, block);
}
