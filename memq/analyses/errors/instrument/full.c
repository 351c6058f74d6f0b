#include "memq/analyses/errors/instrument/full.h"

#include "memq/analyses/errors/checks/accesses.h"
#include "memq/analyses/errors/checks/strings.h"
#include "memq/analyses/errors/instrument/conjunctions.h"
#include "memq/analyses/errors/instrument/expressions.h"
#include "memq/analyses/errors/instrument/footprint.h"
#include "memq/analyses/errors/instrument/rules.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/memory/registers.h"
#include "memq/analyses/errors/memory/stack.h"
#include "memq/analyses/errors/report/report.h"

enum { WORD = sizeof(uint64_t) };

static struct {
    struct translation *translation;
    struct shadowed *temporaries;
    bool needs_summary;
    uint64_t parts;  // of the registers that it has used so far
    IRExpr *old_sp;
} full;

static struct shadowed atom(IRExpr *expression) { return expressions_atom(full.temporaries, expression); }

static void define(IRTemp temporary, struct shadowed shadows) {
    full.temporaries[temporary] = (struct shadowed){IRExpr_RdTmp(temporary), shadows.bits, shadows.origin};
}

static enum string_loads loads(void) { return strings_loads_in(full.translation->range.function); }

static IRExpr *info_of(unsigned size) { return access_info_for(full.translation, size); }

static IRExpr *both(IRExpr *truth, IRExpr *guard) { return guard ? bits_and(truth, guard) : truth; }

static void report_use(enum fault_type type, union access_info info, uint64_t origin, uint64_t bits) {
    struct fault fault = accesses_fault(type, info);
    fault.origin = origin_within(origin, bits);
    report_fault(&fault);
}

// Reports an undefined `used` if `guard` holds, which may be NULL. It then counts as defined, so that one
// error does not lead to more.
static void check(IRExpr *used, enum fault_type type, IRExpr *guard) {
    struct shadowed shadows = atom(used);
    if (!shadows.bits) return;
    IR_CALL(bits_out, both(bits_any(shadows.bits), guard), report_use, ir_constant(type),
            info_of(type == FAULT_ADDRESS ? WORD : 0), shadows.origin, to_word(shadows.bits));
    if (!guard) full.temporaries[used->Iex.RdTmp.tmp].bits = NULL;
}

static void check_address(IRExpr *address, IRExpr *guard) {
    if (guard) check(guard, FAULT_BRANCH, NULL);
    check(address, FAULT_ADDRESS, guard);
}

// Returns whether any bit is undefined, as a word.
static IRExpr *call_load(IRExpr *address, unsigned size, IRExpr *guard) {
    IRDirty *call = IR_CALL(bits_out, guard, accesses_load, address, info_of(size));
    call->mFx = Ifx_Write;
    call->mAddr = ir_pointer(&access_shadow);
    call->mSize = sizeof access_shadow;
    return ir_result(bits_out, call);
}

static struct shadowed load(IRExpr *address, IRType type, IRExpr *guard) {
    check_address(address, guard);
    if (loads() == LOADS_UNSEEN) return (struct shadowed){0};
    call_load(address, sizeofIRType(type), guard);
    return (struct shadowed){.bits =
                                 emit(IRExpr_Load(Iend_LE, bits_type(type), ir_pointer(access_shadow.bits))),
                             .origin = ir_load(bits_out, &access_shadow.origin)};
}

static void store(IRExpr *address, struct shadowed data, IRExpr *guard) {
    int size = sizeofIRType(type_of(data.value));
    IRExpr *info = info_of(size), *sp = translation_sp(full.translation);
    if (!data.bits) {
        IR_CALL(bits_out, guard, accesses_handlers(size)->define, address, info, sp);
        return;
    }
    ir_store(bits_out, access_shadow.bits, data.bits);
    ir_store(bits_out, &access_shadow.origin, data.origin);
    IR_CALL(bits_out, guard, accesses_store, address, info, sp, to_word(bits_any(data.bits)));
}

static void before_guarded_load(const IRLoadG *load_if) {
    IRType result, loaded;
    typeOfIRLoadGOp(load_if->cvt, &result, &loaded);
    struct shadowed shadows = load(load_if->addr, loaded, load_if->guard), otherwise = atom(load_if->alt);
    if (!shadows.bits) return;
    if (loaded != result) shadows.bits = bits_spread(bits_any(shadows.bits), result);
    shadows.bits = choose(load_if->guard, shadows.bits, bits_of(otherwise));
    if (otherwise.bits) shadows.origin = choose(load_if->guard, shadows.origin, otherwise.origin);
    define(load_if->dst, shadows);
}

static IRExpr *second_half(const IRCAS *swap) {
    return plus(swap->addr, sizeofIRType(type_of(swap->dataLo)));
}

static void before_swap(const IRCAS *swap) {
    define(swap->oldLo, load(swap->addr, type_of(swap->dataLo), NULL));
    if (swap->dataHi) define(swap->oldHi, load(second_half(swap), type_of(swap->dataHi), NULL));
}

static IRExpr *is_as_expected(IRTemp old, IRExpr *expected) {
    return binary(Iop_CmpEQ64, to_word(IRExpr_RdTmp(old)), to_word(expected));
}

static void after_swap(const IRCAS *swap) {
    IRExpr *swapped = both(is_as_expected(swap->oldLo, swap->expdLo),
                           swap->dataHi ? is_as_expected(swap->oldHi, swap->expdHi) : NULL);
    store(swap->addr, atom(swap->dataLo), swapped);
    if (swap->dataHi) store(second_half(swap), atom(swap->dataHi), swapped);
}

static struct shadowed either(struct shadowed first, struct shadowed second) {
    return rules_any_of((struct shadowed[]){first, second}, 2);
}

// Whether anything that the helper takes is undefined.
static struct shadowed inputs_of(const IRDirty *call, IRExpr *guard) {
    struct shadowed any = {0};
    for (IRExpr **argument = call->args; *argument; argument++)
        if (!is_IRExpr_VECRET_or_GSPTR(*argument)) any = either(any, atom(*argument));
    struct helper_word words[MAX_HELPER_WORDS];
    for (int i = 0, count = footprint_of_helper(call, words); i < count; i++)
        if (words[i].effect != Ifx_Write) any = either(any, expressions_get(words[i].offset, Ity_I64));
    if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
        any = either(any, (struct shadowed){.bits = call_load(call->mAddr, call->mSize, guard),
                                            .origin = ir_load(bits_out, &access_shadow.origin)});
    return any;
}

// Nothing is known of what a helper does, so each of its outputs depends on all its inputs.
static void before_helper(const IRDirty *call) {
    IRExpr *guard = call->guard->tag == Iex_Const ? NULL : call->guard;
    if (call->mFx != Ifx_None) check_address(call->mAddr, guard);
    struct shadowed any =
        loads() == LOADS_CHECKED || call->mFx != Ifx_None ? inputs_of(call, guard) : (struct shadowed){0};
    if (!any.bits) any = (struct shadowed){.bits = bits_constant(Ity_I1, 0), .origin = ir_constant(0)};
    if (call->tmp != IRTemp_INVALID) {
        IRType type = bits_type(typeOfIRTemp(bits_out->tyenv, call->tmp));
        define(call->tmp, (struct shadowed){.bits = bits_spread(any.bits, type), .origin = any.origin});
    }
    struct shadowed word = {ir_constant(0), bits_spread(any.bits, Ity_I64), any.origin};
    struct helper_word words[MAX_HELPER_WORDS];
    for (int i = 0, count = footprint_of_helper(call, words); i < count; i++) {
        int offset = words[i].offset;
        if (words[i].effect == Ifx_Read) continue;
        struct shadowed written = word;
        if (guard)
            rules_apply_choice((struct shadowed){.value = guard}, word, expressions_get(offset, Ity_I64),
                               &written);
        expressions_put(offset, written);
    }
    if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
        IR_CALL(bits_out, guard, accesses_store_whole, call->mAddr, info_of(call->mSize), word.bits,
                any.origin);
}

static void before_assignment(IRTemp temporary, const IRExpr *value) {
    bool is_search = value->tag == Iex_Unop && value->Iex.Unop.op == Iop_GetMSBs8x16;
    if (value->tag == Iex_Load)
        define(temporary, load(value->Iex.Load.addr, value->Iex.Load.ty, NULL));
    else if (!is_search || loads() == LOADS_CHECKED)
        define(temporary, expressions_evaluate(full.temporaries, value));
}

static void before_put(const IRStmt *put, const struct effect *effect) {
    expressions_put(put->Ist.Put.offset, atom(put->Ist.Put.data));
    if (put->Ist.Put.offset != GUEST_SP) return;
    full.old_sp = translation_sp(full.translation);
    if (effect->switches_stack)
        ir_call(bits_out, NULL, "stack_before_switch", stack_before_switch, mkIRExprVec_0());
}

void full_before_statement(struct translation *translation, int index) {
    const IRStmt *statement = translation->in->stmts[index];
    uint64_t parts = footprint_parts(translation->in, statement);
    full.parts |= parts;
    full.needs_summary |= parts != 0;
    switch (statement->tag) {
    case Ist_WrTmp: before_assignment(statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data); break;
    case Ist_Put: before_put(statement, &translation->survey.effects[index]); break;
    case Ist_PutI:
        expressions_put_indexed(statement->Ist.PutI.details, atom(statement->Ist.PutI.details->data));
        break;
    case Ist_Store:
        check_address(statement->Ist.Store.addr, NULL);
        store(statement->Ist.Store.addr, atom(statement->Ist.Store.data), NULL);
        break;
    case Ist_StoreG: {
        const IRStoreG *store_if = statement->Ist.StoreG.details;
        check_address(store_if->addr, store_if->guard);
        store(store_if->addr, atom(store_if->data), store_if->guard);
        break;
    }
    case Ist_LoadG: before_guarded_load(statement->Ist.LoadG.details); break;
    case Ist_CAS: before_swap(statement->Ist.CAS.details); break;
    case Ist_Dirty: before_helper(statement->Ist.Dirty.details); break;
    case Ist_AbiHint:  // A call or a return, after which the red zone holds nothing.
        IR_CALL(bits_out, NULL, stack_clear, statement->Ist.AbiHint.base,
                ir_constant(statement->Ist.AbiHint.len));
        break;
    default: break;
    }
}

void full_after_statement(struct translation *translation, int index) {
    const IRStmt *statement = translation->in->stmts[index];
    const struct effect *effect = &translation->survey.effects[index];
    if (statement->tag == Ist_CAS) after_swap(statement->Ist.CAS.details);
    if (effect->switches_stack)
        IR_CALL(bits_out, NULL, stack_after_switch, full.old_sp, translation_sp(translation));
    else if (effect->may_raise_stack)
        IR_CALL(bits_out, NULL, stack_moved, full.old_sp, translation_sp(translation));
}

static void emit_summary(void) {
    IRDirty *call = IR_CALL(bits_out, NULL, registers_summarise, IRExpr_GSPTR(), ir_constant(full.parts));
    call->nFxState = 1;
    call->fxState[0] =
        (typeof(call->fxState[0])){Ifx_Modify, GUEST_STATE_SIZE + SLOT_UNDEFINED_PARTS, 3 * WORD, 0, 0};
}

void full_instrument_exit(struct translation *translation, const IRStmt *exit) {
    if (!exit) {
        check(translation->in->next, FAULT_ADDRESS, NULL);
    } else if (exit->Ist.Exit.jk == Ijk_Boring && atom(exit->Ist.Exit.guard).bits) {
        IRExpr *excuse = conjunctions_excuse(translation->in, exit);
        check(exit->Ist.Exit.guard, FAULT_BRANCH, excuse ? bits_not(excuse) : NULL);
    }
    if (full.needs_summary) emit_summary();
    full.needs_summary = false;
}

void full_begin(struct translation *translation) {
    size_t size = (translation->in->tyenv->types_used + 1) * sizeof *full.temporaries;
    full = (typeof(full)){.translation = translation,
                          .temporaries = VG_(memset)(LibVEX_Alloc(size), 0, size),
                          .needs_summary = true};
}
