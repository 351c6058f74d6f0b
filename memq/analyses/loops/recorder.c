// --collect=loops in the tool: asks the server for each function's loops before it first runs, and adds the
// code that reports positions and accesses.

#include "memq/analyses/loops/levels.h"
#include "memq/analyses/loops/outline.h"
#include "memq/analyses/loops/taps.h"
#include "memq/analyses/loops/traces.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/code/write/code.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/instrument/translation.h"
#include "memq/tool/process/link.h"

enum { MAX_CONTEXTS = 10000000 };

static Long max_contexts = 100000;

struct known_function {
    struct outline *outline;  // NULL if its code could not be read
    uint32_t loop_base;       // what turns the outline's numbers into ids
};

static struct map known_functions, tap_ids;

// How far the translation in hand has come.
static struct {
    uint64_t position;  // 0 at first
    struct outline_mark mark;
    uint32_t access_count;  // of the present instruction
} progress;

static Bool parse_option(const HChar *argument) {
    return VG_BINT_CLO(argument, "--max-contexts", max_contexts, 1, MAX_CONTEXTS);
}

static void *init(void) {
    levels_init(max_contexts);
    taps_init();
    return LOOPS_STATE;
}

static struct outline *ask_for_outline(const struct function *function) {
    if (function->kind != FUNCTION_NAMED) return NULL;
    struct link_request request = {.verb = LINK_ANALYSIS,
                                   .subject = ANALYSIS_loops,
                                   .address = function->address,
                                   .offset = function->module};
    struct link_reply reply = link_ask(request, NULL, -1);
    if (reply.succeeded) return reply.body;
    VG_(free)(reply.body);
    return NULL;
}

// The server needs all but the marks again when it judges the loops.
static struct outline *keep(struct outline *outline, uint32_t function) {
    struct outline *kept = arena_allocate(sizeof *kept + outline_loops_size(outline));
    *kept = *outline;
    kept->mark_count = 0;
    VG_(memcpy)(outline_loops(kept), outline_loops(outline), outline_loops_size(outline));
    for (uint32_t i = 0; i < kept->carrier_count; i++) {
        struct outline_carrier *carrier = &outline_carriers(kept)[i];
        if (carrier->home.kind != HOME_REGISTER || carrier->role == ROLE_COUNTER) continue;
        carrier->source = code_location(carrier->source, function, true);
        carrier->sink = code_location(carrier->sink, function, true);
    }
    return kept;
}

static const struct known_function *know(uint32_t function) {
    struct known_function *known = (struct known_function *)map_get(&known_functions, function);
    if (known) return known;
    known = VG_(malloc)("memq.loops", sizeof *known);
    *known = (struct known_function){ask_for_outline(&FUNCTIONS[function]), LOOP_COUNT - 1};
    *map_at(&known_functions, function) = (uint64_t)known;
    LOOPS_STATE->unread_functions += !known->outline;
    if (!known->outline || !known->outline->loop_count) return known;
    struct outline *kept = keep(known->outline, function);
    for (uint32_t number = 1; number <= kept->loop_count; number++) {
        const struct outline_loop *found = &outline_loops(known->outline)[number];
        struct loop loop = {.function = function,
                            .parent = found->parent ? known->loop_base + found->parent : 0,
                            .location = code_location(found->jump, function, true),
                            .head_location = code_location(found->head, function, true),
                            .number = number,
                            .outline = kept,
                            .has_calls = found->has_calls,
                            .is_in_loader = modules_is_loader(function)};
        loop.depth = LOOPS[loop.parent].depth + 1;
        arena_append(REGION_LOOPS, &loop, sizeof loop);
    }
    return known;
}

// With the loop's id in place of its number.
static struct outline_mark mark_at(uint32_t function, uint64_t address) {
    const struct known_function *known = know(function);
    const struct outline_mark *found = known->outline ? known->outline->marks : NULL;
    if (!found || address < found->address) return (struct outline_mark){0};
    for (uint32_t count = known->outline->mark_count; count > 1; count -= count / 2)
        if (found[count / 2].address <= address) found += count / 2;
    struct outline_mark mark = *found;
    if (mark.address != address) mark = (struct outline_mark){.loop = mark.loop, .is_test = mark.is_test};
    if (mark.loop) mark.loop += known->loop_base;
    return mark;
}

static IRExpr *emit_has_moved(IRSB *out, uint64_t position) {
    IRExpr *frame = ir_load(out, (const uint64_t *)&CALLS->top);
    IRExpr *frames = ir_binary(out, Iop_Xor64, frame, ir_load(out, &levels_seen.frame));
    IRExpr *positions = ir_binary(out, Iop_Xor64, ir_load(out, &levels_seen.position), ir_constant(position));
    return ir_binary(out, Iop_CmpNE64, ir_binary(out, Iop_Or64, frames, positions), ir_constant(0));
}

// A stub is part of the code that calls it.
static void instrument_instruction(struct translation *translation, uint32_t block, unsigned index) {
    (void)block;
    progress.access_count = 0;
    progress.mark = (struct outline_mark){0};
    if (translation->place.is_stub) return;
    struct outline_mark mark = mark_at(translation->place.function, translation->address);
    uint64_t position = position_of(translation->place.function, mark.loop, mark.is_test);
    progress.mark = mark;
    if (position == progress.position && !mark.is_head && !mark.aborts_loop) return;

    IRSB *out = translation->out;
    IRExpr *clock = ir_binary(out, Iop_Add64, translation_clock(translation), ir_constant(index));
    IRExpr *sp = translation_sp(translation);
    bool is_certain = mark.is_head || mark.aborts_loop || progress.position || translation->has_entry;
    IRExpr *guard = is_certain ? NULL : emit_has_moved(out, position);
    IR_CALL(out, guard,
            mark.is_head       ? levels_pass
            : mark.aborts_loop ? levels_abort
                               : levels_move,
            ir_constant(position), sp, clock);
    progress.position = position;
}

static struct tap *tap_at(uint64_t key, uint32_t point, struct outline_mark mark) {
    uint64_t *tap = map_at(&tap_ids, key | 1);
    if (!*tap)
        *tap = (uint64_t)taps_add(
            (struct course){.point = point,
                            .loop = mark.loop,
                            .is_in_loader = modules_is_loader(BLOCKS[POINTS[point].block].function),
                            .is_scalar = mark.is_scalar,
                            .may_be_returned = mark.may_be_returned,
                            .is_read_after = mark.is_read_after,
                            .reduction = mark.reduction});
    return (struct tap *)*tap;
}

static void instrument_access(struct translation *translation, uint32_t point,
                              const struct finding *finding) {
    uint64_t key = hash_mix(hash_mix(0, translation->address), translation->place.function);
    key = hash_mix(key, (uint64_t)progress.access_count++ << 32 | finding->size << 8 | finding->mode);
    struct tap *tap = tap_at(key, point, progress.mark);
    IR_CALL(translation->out, finding->guard, taps_recorder_for(tap), finding->address, ir_pointer(tap));
}

static void instrument_exit(struct translation *translation, uint32_t block, const IRStmt *exit) {
    (void)block;
    if (exit) return;
    progress.position = 0;
    if (translation->in->jumpkind == Ijk_Sys_syscall)
        IR_CALL(translation->out, NULL, levels_note_system_call, NULL);
}

static void on_resume(void) { levels_resume(NOW->clock); }

static void on_kernel_access(uint64_t address, uint64_t size, uint32_t point) {
    on_resume();
    taps_record(address, size, tap_at(hash_mix(0, point), point, (struct outline_mark){0}));
    taps_drain();
}

const struct analysis_hooks loops_hooks = {
    .parse_option = parse_option,
    .usage = "    --max-contexts=<number>   loops: the most nodes in the tree of calls and loops [100000]\n",
    .init = init,
    .instrument_instruction = instrument_instruction,
    .instrument_access = instrument_access,
    .instrument_exit = instrument_exit,
    .on_kernel_access = on_kernel_access,
    .on_resume = on_resume,
    .on_suspend = taps_drain,
};
