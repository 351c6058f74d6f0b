// --collect=flow: who reads the bytes that each function wrote. This file decides which function each access
// is charged to.

#include "memq/analyses/flow/carriers.h"
#include "memq/analyses/flow/tracer.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/calls.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/instrument/translation.h"
#include "memq/tool/process/link.h"

// By function.
#define ACTORS REGION(struct actor, REGION_ACTORS)

// In the superblock that is being translated: the result of find_employer for the function, if it has run.
static struct {
    uint32_t function;
    IRExpr *actor;
} employer;

static void *init(void) {
    tracer_init();
    return NULL;
}

static struct actor *actor_of(uint32_t function) {
    for (uint32_t id = REGION_LENGTH(struct actor, REGION_ACTORS); id < FUNCTION_COUNT; id++)
        *(struct actor *)arena_extend(REGION_ACTORS, sizeof *ACTORS) =
            tracer_actor(id, FUNCTIONS[id].kind == FUNCTION_STUB || modules_is_runtime(id));
    return &ACTORS[function];
}

// The runtime works for the innermost function outside it. Where there is none, as before `main`, its
// functions stand for themselves. A stub has no frame, and so is part of its caller.
static struct actor *find_employer(struct actor *runtime) {
    const struct frame *top = CALLS->top;
    for (const struct frame *frame = top; frame->edge; frame--) {
        struct actor *actor = &ACTORS[frame->edge->callee - FUNCTIONS];
        if (!actor->is_runtime) return actor;
    }
    return top->edge ? &ACTORS[top->edge->callee - FUNCTIONS] : runtime;
}

static IRExpr *emit_actor(struct translation *translation) {
    uint32_t function = translation->place.function;
    const struct actor *actor = actor_of(function);
    if (!actor->is_runtime) return ir_pointer(actor);
    if (employer.function != function) {
        IRDirty *call = IR_CALL(translation->out, NULL, find_employer, ir_pointer(actor));
        employer.function = function;
        employer.actor = IRExpr_RdTmp(call->tmp = newIRTemp(translation->out->tyenv, Ity_I64));
    }
    return employer.actor;
}

static void instrument_access(struct translation *translation, uint32_t point,
                              const struct finding *finding) {
    IRExpr *actor = emit_actor(translation);
    for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
        if (!(finding->mode & 1 << direction)) continue;
        tracer *trace = tracer_for(finding->size, direction, POINTS[point].kind == POINT_STACK);
        IR_CALL(translation->out, finding->guard, trace, finding->address, actor,
                ir_constant(tracer_probe(point, finding->size)));
    }
}

// Any function that has run can be in a frame, and so needs an actor.
static void instrument_exit(struct translation *translation, uint32_t block, const IRStmt *exit) {
    (void)block;
    actor_of(translation->place.function);
    if (!exit) employer.function = 0;
}

static void on_kernel_access(uint64_t address, uint64_t size, uint32_t point) {
    struct actor *actor = actor_of(BLOCKS[POINTS[point].block].function);
    tracer_resume();
    tracer *trace = tracer_for(size, POINTS[point].mode == MODE_READ ? READ : WRITE, false);
    if (actor->is_runtime) actor = find_employer(actor);
    for (uint64_t part; size; address += part, size -= part)
        trace(address, actor, tracer_probe(point, part = min_u64(size, 1U << 31)));
}

// The answer is the spans of the module's variables, and an empty one to end them.
static void on_module(uint32_t module, bool is_loaded) {
    if (!is_loaded) return;
    struct link_request request = {.verb = LINK_ANALYSIS, .subject = ANALYSIS_flow, .offset = module};
    struct link_reply reply = link_ask(request, NULL, -1);
    const struct span *variables = reply.body;
    size_t count = 0;
    while (reply.succeeded && variables[count].end) count++;
    carriers_add_module(module, variables, count);
    VG_(free)(reply.body);
}

const struct analysis_hooks flow_hooks = {
    .init = init,
    .instrument_access = instrument_access,
    .instrument_exit = instrument_exit,
    .on_kernel_access = on_kernel_access,
    .on_resume = tracer_resume,
    .on_module = on_module,
};
