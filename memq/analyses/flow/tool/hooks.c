// --collect=flow: who reads the bytes that each function wrote. This file decides which function each access
// is charged to.

#include "memq/tool/analysis/hooks.h"
#include "memq/analyses/flow/tool/accesses.h"
#include "memq/analyses/flow/tool/shadow.h"
#include "memq/analyses/flow/tool/storage.h"
#include "memq/process/link.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/calls.h"
#include "memq/tool/instrument/stretches.h"

// Indexed by function.
#define ACCESSORS REGION(struct flow_accessor, REGION_ACCESSORS)

// The result of find_charged_caller, if the superblock that is being instrumented has already called it.
static struct {
    uint32_t function;
    IRExpr *accessor;
} charged;

// The pushes or pops that wait for the last of their series.
static struct {
    IRExpr *address;
    uint32_t count;
} series;

static void *init(void) {
    flow_init();
    return NULL;
}

static struct flow_accessor *accessor_of(uint32_t function) {
    for (uint32_t id = REGION_LENGTH(struct flow_accessor, REGION_ACCESSORS); id < FUNCTION_COUNT; id++)
        *(struct flow_accessor *)arena_extend(REGION_ACCESSORS, sizeof *ACCESSORS) =
            flow_accessor(id, FUNCTIONS[id].kind == FUNCTION_STUB || modules_is_runtime(id));
    return &ACCESSORS[function];
}

// An access in a runtime library is charged to the innermost caller outside it. Where there is none, as
// before `main`, the library's own function is charged. A stub has no frame, and so is part of its caller.
static struct flow_accessor *find_charged_caller(struct flow_accessor *runtime) {
    const struct frame *top = CALLS->top;
    for (const struct frame *frame = top; frame->edge; frame--) {
        struct flow_accessor *accessor = &ACCESSORS[frame->edge->callee - FUNCTIONS];
        if (!accessor->is_runtime) return accessor;
    }
    return top->edge ? &ACCESSORS[top->edge->callee - FUNCTIONS] : runtime;
}

static IRExpr *emit_accessor(struct translation *translation) {
    uint32_t function = translation->range.function;
    const struct flow_accessor *accessor = accessor_of(function);
    if (!accessor->is_runtime) return ir_pointer(accessor);
    if (charged.function != function) {
        IRDirty *call = IR_CALL(translation->out, NULL, find_charged_caller, ir_pointer(accessor));
        charged.function = function;
        charged.accessor = IRExpr_RdTmp(call->tmp = newIRTemp(translation->out->tyenv, Ity_I64));
    }
    return charged.accessor;
}

static void instrument_access(struct translation *translation, uint32_t access_site,
                              const struct effect *effect) {
    if (!series.count++) series.address = effect->address;
    if (stretches_continues_in_next_word(translation, effect)) return;
    IRExpr *accessor = emit_accessor(translation);
    uint32_t count = series.count;
    series.count = 0;
    if (count > 1) {
        IR_CALL(translation->out, NULL, effect->mode == MODE_READ ? flow_record_pops : flow_record_pushes,
                series.address, accessor,
                ir_constant(site_and_size(access_site + 1 - count, count * effect->size)));
        return;
    }
    for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
        if (!(effect->mode & 1 << direction)) continue;
        flow_handler *handler =
            flow_handler_for(effect->size, direction, ACCESS_SITES[access_site].kind == ACCESS_STACK);
        IR_CALL(translation->out, effect->guard, handler, effect->address, accessor,
                ir_constant(site_and_size(access_site, effect->size)));
    }
}

// Any function that has run can be in a frame, and so needs an accessor.
static void instrument_exit(struct translation *translation, uint32_t bb, const IRStmt *exit) {
    (void)bb;
    accessor_of(translation->range.function);
    if (!exit) charged.function = 0;
}

static void on_kernel_access(uint64_t address, uint64_t size, uint32_t access_site) {
    struct flow_accessor *accessor = accessor_of(BASIC_BLOCKS[ACCESS_SITES[access_site].bb].function);
    flow_resume();
    flow_handler *handler =
        flow_handler_for(size, ACCESS_SITES[access_site].mode == MODE_READ ? READ : WRITE, false);
    if (accessor->is_runtime) accessor = find_charged_caller(accessor);
    for (uint64_t part; size; address += part, size -= part)
        handler(address, accessor, site_and_size(access_site, part = min_u64(size, 1U << 31)));
}

// The functions that ran meanwhile may still have frames, and may have overwritten any byte.
static void on_wake(void) {
    accessor_of(0);
    flow_shadow_forget_writers();
    flow_resume();
}

// The answer is the spans of the module's variables, and an empty one to end them.
static void on_module(uint32_t module, bool is_loaded) {
    if (!is_loaded) return;
    struct link_request request = {.verb = LINK_ANALYSIS, .subject = ANALYSIS_flow, .offset = module};
    struct link_reply reply = link_ask(request, NULL, -1);
    const struct span *variables = reply.body;
    size_t count = 0;
    while (reply.succeeded && variables[count].end) count++;
    storage_add_module(module, variables, count);
    VG_(free)(reply.body);
}

const struct analysis_hooks flow_hooks = {
    .sleeps = SLEEPS_IF_CONFINED,
    .init = init,
    .begin_superblock = stretches_begin,
    .instrument_access = instrument_access,
    .instrument_exit = instrument_exit,
    .on_kernel_access = on_kernel_access,
    .on_resume = flow_resume,
    .on_sleep = flow_resume,
    .on_wake = on_wake,
    .on_module = on_module,
};
