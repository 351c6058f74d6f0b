// --collect=contexts in the tool. A superblock asks once where its context's Counts lie, and each access adds
// to them without a call.

#include "memq/tool/analysis/hooks.h"
#include "memq/analyses/contexts/state.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/write/contexts.h"
#include "memq/tool/instrument/translation.h"

// A stub's accesses are those of the function that it leads to, which has no frame yet. The stubs of the
// dynamic linker lead to that, and the first stub's accesses wait for the function that is bound.
static struct counts in_stub, in_binding_stub, before_binding;
static uint32_t bound_location;

// Of the superblock that is being instrumented.
static struct {
    IRExpr *counts;  // NULL before its first access
    uint32_t function;
} progress;

static void *init(void) {
    arena_extend(REGION_CONTEXT_COUNTS, sizeof *CONTEXT_COUNTS);
    return CONTEXT_COUNTS;
}

static struct counts *counts_of(uint32_t context) {
    if (unlikely(context >= COUNTED_CONTEXTS))
        arena_reserve(REGION_CONTEXT_COUNTS, (context + 1) * sizeof *CONTEXT_COUNTS);
    return &CONTEXT_COUNTS[context];
}

// No row shows context 0.
static struct counts *running_counts(struct counts *of_stub) {
    if (unlikely(ACCOUNTING->is_counting_off)) return CONTEXT_COUNTS;
    return of_stub ? of_stub : counts_of(contexts_running());
}

static void hand_over(struct counts *from, struct counts *to) {
    counts_add(to, from);
    *from = (struct counts){0};
}

static void enter(void) {
    const struct frame *frame = CALLS->top;
    if (unlikely(frame->kind == FRAME_BINDER)) {
        hand_over(&in_binding_stub, counts_of(frame->context));
        hand_over(&in_stub, &before_binding);
        bound_location = frame->location;
    } else if (unlikely(bound_location) && frame->location == bound_location) {
        hand_over(&before_binding, &in_stub);
        bound_location = 0;
    }
    if (in_stub.accesses[READ]) hand_over(&in_stub, counts_of(frame->context));
}

static void instrument_entry(struct translation *translation) {
    if (!contexts_are_counted_by_loops()) ir_call(translation->out, NULL, "enter", enter, mkIRExprVec_0());
}

static void begin_superblock(struct translation *translation) {
    (void)translation;
    progress.counts = NULL;
}

static IRExpr *emit_counts(struct translation *translation) {
    if (progress.counts && progress.function == translation->range.function) return progress.counts;
    struct counts *of_stub = translation->survey.has_store ? &in_binding_stub : &in_stub;
    IRDirty *call = IR_CALL(translation->out, NULL, running_counts,
                            ir_pointer(translation->range.is_stub ? of_stub : NULL));
    progress.function = translation->range.function;
    return progress.counts = ir_result(translation->out, call);
}

static void emit_add(IRSB *out, IRExpr *counts, size_t offset, uint64_t amount) {
    IRExpr *address = ir_binary(out, Iop_Add64, counts, ir_constant(offset));
    IRExpr *old = ir_assign(out, IRExpr_Load(Iend_LE, Ity_I64, address));
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, address, ir_binary(out, Iop_Add64, old, ir_constant(amount))));
}

static void count(struct counts *counts, uint64_t mode, uint64_t size) {
    counts_record(counts, mode, 1, size);
}

static void instrument_access(struct translation *translation, uint32_t access_site,
                              const struct effect *effect) {
    (void)access_site;
    if (contexts_are_counted_by_loops()) return;
    IRSB *out = translation->out;
    IRExpr *counts = emit_counts(translation);
    if (effect->guard) {
        IR_CALL(out, effect->guard, count, counts, ir_constant(effect->mode), ir_constant(effect->size));
        return;
    }
    for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
        if (!(effect->mode & 1 << direction)) continue;
        emit_add(out, counts, offsetof(struct counts, accesses[direction]), 1);
        emit_add(out, counts, offsetof(struct counts, bytes[direction]), effect->size);
    }
}

static void on_kernel_access(uint64_t address, uint64_t size, uint32_t access_site) {
    (void)address;
    if (!contexts_are_counted_by_loops()) count(running_counts(NULL), ACCESS_SITES[access_site].mode, size);
}

const struct analysis_hooks contexts_hooks = {
    .init = init,
    .begin_superblock = begin_superblock,
    .instrument_entry = instrument_entry,
    .instrument_access = instrument_access,
    .on_kernel_access = on_kernel_access,
};
