// --collect=loops in the tool: asks the server for each function's loops before it first runs, and adds the
// code that reports positions and accesses.

#include "memq/tool/analysis/hooks.h"
#include "memq/analyses/loops/forest.h"
#include "memq/analyses/loops/tool/data_refs.h"
#include "memq/analyses/loops/tool/scopes.h"
#include "memq/analyses/loops/tool/series.h"
#include "memq/analyses/loops/tool/shadow.h"
#include "memq/process/link.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/code/write/code.h"
#include "memq/tool/instrument/stretches.h"

struct known_function {
    struct forest *forest;  // NULL if its code could not be read
    uint32_t loop_base;     // Adding it turns the forest's loop numbers into ids.
};

static struct map known_functions, ref_ids;

// The state of the superblock that is being instrumented.
static struct {
    uint64_t position;  // 0 at first
    struct annotation annotation;
    uint32_t access_count;  // of the present instruction
    int mark;               // the statement that began that
    int report_before;      // a statement before which `position` is still to be reported, or 0
    bool is_certain;        // that the position has changed
    unsigned index;         // of the instruction, in its basic block
} progress;

// The pushes or pops that wait for the last of their series.
static struct {
    IRExpr *address;
    uint32_t count;
    struct data_ref *members[MAX_SERIES];
} waiting;

static void *init(void) {
    scopes_init();
    refs_init();
    return LOOPS_STATE;
}

static struct forest *ask_for_forest(const struct function *function) {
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

// The server needs all but the annotations again when it judges the loops.
static struct forest *keep(struct forest *forest, uint32_t function) {
    struct forest *kept = arena_allocate(sizeof *kept + forest_loops_size(forest));
    *kept = *forest;
    kept->annotation_count = 0;
    VG_(memcpy)(forest_loops(kept), forest_loops(forest), forest_loops_size(forest));
    for (uint32_t i = 0; i < kept->carried_count; i++) {
        struct carried_value *carried = &forest_carried(kept)[i];
        if (carried->home.kind != HOME_REGISTER || carried->role == ROLE_COUNTER) continue;
        carried->source = code_location(carried->source, function, true);
        carried->sink = code_location(carried->sink, function, true);
    }
    return kept;
}

static const struct known_function *know(uint32_t function) {
    struct known_function *known = (struct known_function *)map_get(&known_functions, function);
    if (known) return known;
    known = VG_(malloc)("memq.loops", sizeof *known);
    *known = (struct known_function){ask_for_forest(&FUNCTIONS[function]), LOOP_COUNT - 1};
    *map_at(&known_functions, function) = (uint64_t)known;
    LOOPS_STATE->unread_functions += !known->forest;
    if (!known->forest || !known->forest->loop_count) return known;
    struct forest *kept = keep(known->forest, function);
    for (uint32_t number = 1; number <= kept->loop_count; number++) {
        const struct static_loop *found = &forest_loops(known->forest)[number];
        struct loop loop = {.function = function,
                            .parent = found->parent ? known->loop_base + found->parent : 0,
                            .location = code_location(found->jump, function, true),
                            .head_location = code_location(found->head, function, true),
                            .number = number,
                            .forest = kept,
                            .has_calls = found->has_calls,
                            .is_in_loader = modules_is_loader(function)};
        loop.depth = LOOPS[loop.parent].depth + 1;
        arena_append(REGION_LOOPS, &loop, sizeof loop);
    }
    return known;
}

// The annotation of one instruction, with the loop's id in place of its number.
static struct annotation annotation_at(uint32_t function, uint64_t address) {
    const struct known_function *known = know(function);
    const struct annotation *found = known->forest ? known->forest->annotations : NULL;
    if (!found || address < found->address) return (struct annotation){0};
    for (uint32_t count = known->forest->annotation_count; count > 1; count -= count / 2)
        if (found[count / 2].address <= address) found += count / 2;
    struct annotation annotation = *found;
    if (annotation.address != address)
        annotation = (struct annotation){.loop = annotation.loop, .is_test = annotation.is_test};
    if (annotation.loop) annotation.loop += known->loop_base;
    return annotation;
}

static IRExpr *emit_has_moved(IRSB *out, uint64_t position) {
    IRExpr *frame = ir_load(out, (const uint64_t *)&CALLS->top);
    IRExpr *frames = ir_binary(out, Iop_Xor64, frame, ir_load(out, &last_position.frame));
    IRExpr *positions =
        ir_binary(out, Iop_Xor64, ir_load(out, &last_position.position), ir_constant(position));
    return ir_binary(out, Iop_CmpNE64, ir_binary(out, Iop_Or64, frames, positions), ir_constant(0));
}

static void emit_waiting(IRSB *out) {
    struct data_ref *first = waiting.members[0];
    if (waiting.count == 1)
        IR_CALL(out, NULL, REF_INFO[first - REFS].record, waiting.address, ir_pointer(first));
    if (waiting.count > 1)
        IR_CALL(out, NULL, first->mode == MODE_READ ? series_record_pops : series_record_pushes,
                waiting.address, ir_pointer(series_get(waiting.members, waiting.count)));
    waiting.count = 0;
}

static void emit_position(struct translation *translation) {
    IRSB *out = translation->out;
    emit_waiting(out);
    IRExpr *clock = ir_binary(out, Iop_Add64, translation_clock(translation), ir_constant(progress.index));
    IRExpr *sp = translation_sp(translation);
    IRExpr *guard = progress.is_certain ? NULL : emit_has_moved(out, progress.position);
    IR_CALL(out, guard,
            progress.annotation.is_head                                              ? scopes_iterate
            : progress.annotation.aborts_loop                                        ? scopes_abort
            : translation->address == FUNCTIONS[translation->range.function].address ? scopes_enter
            : guard                                                                  ? scopes_go_on
                                                                                     : scopes_move,
            ir_constant(progress.position), sp, clock);
    progress.report_before = 0;
}

// A fallback begins its instruction again, so the position must wait until that can no longer happen.
static int last_way_out(const struct translation *translation) {
    const IRSB *in = translation->in;
    int last = 0;
    for (int i = progress.mark + 1; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++)
        if (stretches_may_leave_before(translation, i)) last = i;
    return last;
}

static bool before_statement(struct translation *translation, int index, uint32_t access_site) {
    (void)access_site;
    if (translation->in->stmts[index]->tag == Ist_IMark) progress.mark = index;
    if (index && index == progress.report_before) emit_position(translation);
    return false;
}

// A stub is part of the code that calls it.
static void instrument_instruction(struct translation *translation, uint32_t bb, unsigned index) {
    (void)bb;
    progress.access_count = 0;
    progress.annotation = (struct annotation){0};
    if (translation->range.is_stub) return;
    struct annotation annotation = annotation_at(translation->range.function, translation->address);
    uint64_t position = position_of(translation->range.function, annotation.loop, annotation.is_test);
    progress.annotation = annotation;
    if (position == progress.position && !annotation.is_head && !annotation.aborts_loop) return;
    progress.is_certain =
        annotation.is_head || annotation.aborts_loop || progress.position || translation->range.is_entry;
    progress.position = position;
    progress.index = index;
    progress.report_before = last_way_out(translation);
    if (!progress.report_before) emit_position(translation);
}

static struct data_ref *ref_at(uint64_t key, uint32_t access_site, struct annotation annotation) {
    uint64_t *ref = map_at(&ref_ids, key | 1);
    if (!*ref)
        *ref = (uint64_t)refs_add((struct ref_info){
            .access_site = access_site,
            .loop = annotation.loop,
            .is_in_loader = modules_is_loader(BASIC_BLOCKS[ACCESS_SITES[access_site].bb].function),
            .is_scalar = annotation.is_scalar,
            .may_be_returned = annotation.may_be_returned,
            .is_read_after = annotation.is_read_after,
            .reduction = annotation.reduction});
    return (struct data_ref *)*ref;
}

static void instrument_access(struct translation *translation, uint32_t access_site,
                              const struct effect *effect) {
    uint64_t key = hash_mix(hash_mix(0, translation->address), translation->range.function);
    key = hash_mix(key, (uint64_t)progress.access_count++ << 32 | effect->size << 8 | effect->mode);
    struct data_ref *ref = ref_at(key, access_site, progress.annotation);
    ref_handler *handler = refs_handler_for(ref);
    bool can_wait = !progress.annotation.loop && !progress.annotation.reduction;
    bool goes_on = can_wait && stretches_continues_in_next_word(translation, effect);
    if (!can_wait) emit_waiting(translation->out);
    if (!goes_on && !waiting.count) {
        IR_CALL(translation->out, effect->guard, handler, effect->address, ir_pointer(ref));
        return;
    }
    if (!waiting.count) waiting.address = effect->address;
    waiting.members[waiting.count++] = ref;
    if (!goes_on || waiting.count == MAX_SERIES) emit_waiting(translation->out);
}

static void instrument_exit(struct translation *translation, uint32_t bb, const IRStmt *exit) {
    (void)bb;
    if (exit) return;
    progress.position = 0;
    if (translation->in->jumpkind == Ijk_Sys_syscall)
        IR_CALL(translation->out, NULL, scopes_note_system_call, NULL);
}

static void on_resume(void) { scopes_resume(NOW->clock); }

static void on_kernel_access(uint64_t address, uint64_t size, uint32_t access_site) {
    on_resume();
    refs_record(address, size, ref_at(hash_mix(0, access_site), access_site, (struct annotation){0}));
    refs_drain();
}

const struct analysis_hooks loops_hooks = {
    .sleeps = SLEEPS_ALWAYS,
    .init = init,
    .begin_superblock = stretches_begin,
    .before_statement = before_statement,
    .instrument_instruction = instrument_instruction,
    .instrument_access = instrument_access,
    .instrument_exit = instrument_exit,
    .on_kernel_access = on_kernel_access,
    .on_resume = on_resume,
    .on_suspend = refs_drain,
    .on_sleep = on_resume,
    .on_wake = on_resume,
};
