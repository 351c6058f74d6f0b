#include "memq/tool/code/interpreter.h"

#include "memq/recording/calls/calls.h"
#include "memq/recording/run/run.h"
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
        guest_can_access(start, size, VKI_PROT_WRITE) && divert(interpreter, mapping))
        guest_set_register(tid, GUEST_RESULT, -VKI_ENOMEM);
    else
        running->has_unseen_objects = true;
}
