#include "memq/tool/instrument/watches.h"

#include "memq/tool/process/options.h"
#include "memq/tool/traces/tracing.h"
#include "memq/tool/traces/watchpoints.h"
#include "memq/tool/traces/writes.h"

bool watches_are_needed(void) { return tracing_is_on || watchpoints_are_possible || options.pause_event; }

// The survey's effect for the write that this statement is a part of; NULL if the machine makes none.
static const struct effect *machine_write(const struct translation *translation, Int index) {
    for (; index < translation->in->stmts_used && translation->in->stmts[index]->tag != Ist_IMark; index++) {
        const struct effect *effect = &translation->survey.effects[index];
        if (effect->address && effect->mode & MODE_WRITE) return effect;
    }
    return NULL;
}

// Either may be NULL, for a condition that always holds.
static IRExpr *both(IRSB *out, IRExpr *a, IRExpr *b) {
    if (!a || !b) return a ? a : b;
    IRExpr *bits = ir_binary(out, Iop_And64, ir_unary(out, Iop_1Uto64, a), ir_unary(out, Iop_1Uto64, b));
    return ir_unary(out, Iop_CmpNEZ64, bits);
}

static IRExpr *is_set(IRSB *out, const uint64_t *flag) {
    return ir_unary(out, Iop_CmpNEZ64, ir_load(out, flag));
}

static IRExpr *passes(IRSB *out, const struct address_filter *filter, const struct effect *access) {
    if (access->size > FILTER_MARGIN) return access->guard;
    IRExpr *distance = ir_binary(out, Iop_Sub64, access->address, ir_load(out, &filter->start));
    return both(out, access->guard, ir_binary(out, Iop_CmpLT64U, distance, ir_load(out, &filter->size)));
}

// A compare-and-swap that fails writes nothing.
static IRExpr *has_stored(IRSB *out, const IRStmt *statement) {
    if (statement->tag != Ist_CAS) return NULL;
    const IRCAS *swap = statement->Ist.CAS.details;
    IROp is_equal = Iop_CasCmpEQ8 + (typeOfIRExpr(out->tyenv, swap->dataLo) - Ity_I8);
    IRExpr *low = ir_binary(out, is_equal, IRExpr_RdTmp(swap->oldLo), swap->expdLo);
    return both(out, low,
                swap->dataHi ? ir_binary(out, is_equal, IRExpr_RdTmp(swap->oldHi), swap->expdHi) : NULL);
}

static void emit_watchpoint(IRSB *out, const struct effect *access, enum direction direction) {
    IR_CALL(out, passes(out, &watchpoints_filter, access), watchpoints_check, access->address,
            ir_constant(access->size), ir_constant(direction));
}

// A pause comes between two instructions, where GDB may change what it likes.
static void emit_pause(struct translation *translation, uint64_t address) {
    IRSB *out = translation->out;
    addStmtToIRSB(out, IRStmt_Put(GUEST_IP, ir_constant(address)));
    IR_CALL(out, is_set(out, &writes_pause_is_due), writes_pause, translation_clock(translation));
}

void watches_instrument(struct translation *translation, Int index,
                        void (*copy)(struct translation *translation, Int index)) {
    IRSB *out = translation->out;
    const IRStmt *statement = translation->in->stmts[index];
    if (statement->tag == Ist_IMark && (!translation->instruction.bb || translation->has_stored)) {
        if (tracing_may_pause) emit_pause(translation, statement->Ist.IMark.addr);
        translation->has_stored = false;
    }
    struct effect store = survey_statement_access(translation->in, statement);
    const struct effect *write =
        store.address && store.mode & MODE_WRITE ? machine_write(translation, index) : NULL;
    if (write)
        IR_CALL(out, passes(out, &targets_filters[write->is_stack_relative], &store), writes_before_store,
                store.address, ir_constant(store.size));
    copy(translation, index);
    const struct effect *effect = &translation->survey.effects[index];
    if (watchpoints_are_possible && effect->address && effect->mode == MODE_READ)
        emit_watchpoint(out, effect, READ);
    if (!write) return;
    translation->has_stored = true;
    store.guard = both(out, store.guard, has_stored(out, statement));
    IR_CALL(out, both(out, store.guard, is_set(out, &writes_store_is_traced)), writes_after_store,
            store.address, ir_constant(translation->address), ir_constant(translation->range.function),
            translation_clock(translation));
    if (watchpoints_are_possible) emit_watchpoint(out, &store, WRITE);
}
