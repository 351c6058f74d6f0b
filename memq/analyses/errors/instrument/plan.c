#include "memq/analyses/errors/instrument/plan.h"

#include "memq/analyses/errors/checks/strings.h"
#include "memq/analyses/errors/instrument/footprint.h"
#include "memq/analyses/errors/memory/stack.h"
#include "memq/arch/arch.h"
#include "memq/recording/validity/write/validity.h"

enum { MAX_CLEARED_HERE = 512, MAX_KNOWN_OFFSET = STACK_MAP_MARGIN - MAX_CLEARED_HERE, WIDEST_HERE = 32 };

struct planner {
    const IRSB *in;
    struct plan *plan;
    struct known_address *temporaries, sp;
    bool frame_pointer_has_changed, sees_loads;
    const struct step
        *first_valid;  // Of the steps from this on, what they have found or made defined still is.
    // In the present instruction:
    bool has_had_effect;  // so that it could not be begun again
    const struct step *tested;
};

const uint8_t *plan_states_of(uint64_t address, uint64_t size) {
    return validity_pin(address, address + size);
}

static struct known_address known_of(const struct planner *planner, const IRExpr *value) {
    if (value->tag == Iex_RdTmp) return planner->temporaries[value->Iex.RdTmp.tmp];
    bool is_word = value->tag == Iex_Const && value->Iex.Const.con->tag == Ico_U64;
    return is_word ? (struct known_address){BASE_ZERO, value->Iex.Const.con->Ico.U64}
                   : (struct known_address){0};
}

static struct known_address derive(const struct planner *planner, const IRExpr *value) {
    if (value->tag == Iex_Get && value->Iex.Get.ty == Ity_I64) {
        if (value->Iex.Get.offset == GUEST_SP) return planner->sp;
        if (value->Iex.Get.offset == GUEST_FRAME_POINTER && !planner->frame_pointer_has_changed)
            return (struct known_address){BASE_FRAME_POINTER, 0};
    }
    if (value->tag != Iex_Binop) return known_of(planner, value);
    IROp op = value->Iex.Binop.op;
    struct known_address left = known_of(planner, value->Iex.Binop.arg1),
                         right = known_of(planner, value->Iex.Binop.arg2);
    if ((op != Iop_Add64 && op != Iop_Sub64) || right.base != BASE_ZERO) return (struct known_address){0};
    return (struct known_address){left.base,
                                  (uint64_t)left.offset +
                                      (op == Iop_Add64 ? (uint64_t)right.offset : -(uint64_t)right.offset)};
}

static bool is_mapped(struct known_address address) {
    return (address.base == BASE_SP || address.base == BASE_FRAME_POINTER) &&
           address.offset > -MAX_KNOWN_OFFSET && address.offset < MAX_KNOWN_OFFSET;
}

// The frame pointer may hold any value, and counts only once the stack pointer has taken it.
static bool can_do_here(const struct planner *planner, const struct step *step) {
    if (step->size + (uint64_t)step->known.offset % STATES_PER_BYTE > WIDEST_HERE) return false;
    if (step->known.base == BASE_ZERO) return plan_states_of(step->known.offset, step->size);
    return is_mapped(step->known) && step->known.base == planner->sp.base &&
           step->known.offset >= planner->sp.offset - STACK_RED_ZONE;
}

// How many of the step's bytes the steps before it leave defined.
static uint32_t count_defined(const struct planner *planner, const struct step *step) {
    uint32_t count = 0;
    for (int64_t byte = step->known.offset; byte != step->known.offset + step->size; byte++) {
        const struct step *earlier = planner->first_valid;
        while (earlier < step && !((earlier->kind == STEP_TEST_AHEAD || earlier->kind == STEP_DEFINE_HERE) &&
                                   earlier->known.base == step->known.base &&
                                   (uint64_t)(byte - earlier->known.offset) < earlier->size))
            earlier++;
        count += earlier < step;
    }
    return count;
}

static bool plan_access(struct planner *planner, struct step *step, IRExpr *address, int size, bool loads) {
    *step = (struct step){.address = address, .known = known_of(planner, address), .size = size};
    const struct step *tested = planner->tested;
    if ((loads && !planner->sees_loads) ||
        (tested && eqIRAtom(tested->address, address) && tested->size == step->size))
        return true;
    if (loads) planner->tested = step;
    uint32_t defined = can_do_here(planner, step) ? count_defined(planner, step) : UINT32_MAX;
    if (defined == step->size) return true;
    // A global is seldom undefined, and may be inaccessible, so a store too only tests it.
    if (defined == 0 || (defined < step->size && !loads))
        step->kind = loads || step->known.base == BASE_ZERO ? STEP_TEST_AHEAD : STEP_DEFINE_HERE;
    else
        step->kind = loads ? STEP_TEST : STEP_DEFINE;
    return step->kind != STEP_TEST || !planner->has_had_effect;
}

static bool can_clear_here(struct known_address start, int64_t size) {
    return is_mapped(start) && size <= MAX_CLEARED_HERE && start.offset % STATES_PER_BYTE == 0 &&
           size % STATES_PER_BYTE == 0;
}

static void plan_stack_pointer(struct planner *planner, struct step *step, IRExpr *value) {
    struct known_address old = planner->sp, cleared = {old.base, old.offset - STACK_RED_ZONE};
    planner->sp = known_of(planner, value);
    if (planner->sp.base == BASE_ZERO) planner->sp.base = BASE_NONE;
    int64_t rise = planner->sp.offset - old.offset;
    bool is_known = old.base && planner->sp.base == old.base;
    if (is_known && rise <= 0) return;
    *step = is_known && can_clear_here(cleared, rise) ? (struct step){STEP_CLEAR_HERE, NULL, cleared, rise}
                                                      : (struct step){.kind = STEP_MOVE_SP, .address = value};
    if (!is_known || rise > STACK_RED_ZONE) planner->first_valid = step;
}

static bool plan_statement(struct planner *planner, const IRStmt *statement, struct step *step) {
    switch (statement->tag) {
    case Ist_IMark: planner->has_had_effect = false, planner->tested = NULL; return true;
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        planner->temporaries[statement->Ist.WrTmp.tmp] = derive(planner, value);
        return value->tag != Iex_Load ||
               plan_access(planner, step, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty), true);
    }
    case Ist_Put:
        if (statement->Ist.Put.offset == GUEST_SP) plan_stack_pointer(planner, step, statement->Ist.Put.data);
        planner->frame_pointer_has_changed |= statement->Ist.Put.offset / 8 == GUEST_FRAME_POINTER / 8;
        planner->has_had_effect |=
            statement->Ist.Put.offset != GUEST_IP && statement->Ist.Put.offset < GUEST_STATE_SIZE;
        return true;
    case Ist_Store:
        planner->has_had_effect = true;
        return plan_access(planner, step, statement->Ist.Store.addr,
                           sizeofIRType(typeOfIRExpr(planner->in->tyenv, statement->Ist.Store.data)), false);
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        int size = sizeofIRType(typeOfIRExpr(planner->in->tyenv, swap->dataLo)) * (swap->dataHi ? 2 : 1);
        bool is_possible = plan_access(planner, step, swap->addr, size, true);
        planner->has_had_effect = true;
        return is_possible;
    }
    case Ist_AbiHint:
        *step = (struct step){.address = statement->Ist.AbiHint.base, .size = statement->Ist.AbiHint.len};
        step->known = known_of(planner, step->address);
        step->kind = step->known.base == planner->sp.base && can_clear_here(step->known, step->size)
                         ? STEP_CLEAR_HERE
                         : STEP_CLEAR;
        return true;
    case Ist_Exit: planner->has_had_effect |= statement->Ist.Exit.jk == Ijk_Boring; return true;
    case Ist_Dirty: planner->has_had_effect = true; return statement->Ist.Dirty.details->mFx == Ifx_None;
    case Ist_NoOp:
    case Ist_MBE: return true;
    default: return false;
    }
}

static void *zeroed(size_t size) { return VG_(memset)(LibVEX_Alloc(size), 0, size); }

bool plan_make(const struct translation *translation, struct plan *plan) {
    const IRSB *in = translation->in;
    *plan = (struct plan){.steps = zeroed(in->stmts_used * sizeof *plan->steps)};
    struct planner planner = {.in = in,
                              .plan = plan,
                              .temporaries =
                                  zeroed((in->tyenv->types_used + 1) * sizeof(struct known_address)),
                              .sp = {BASE_SP, 0},
                              .sees_loads = strings_loads_in(translation->range.function) != LOADS_UNSEEN,
                              .first_valid = plan->steps};
    for (int i = 0; i < in->stmts_used; i++) {
        const struct effect *effect = &translation->survey.effects[i];
        struct step *step = &plan->steps[i];
        if (effect->switches_stack || effect->guard || !plan_statement(&planner, in->stmts[i], step))
            return false;
        planner.has_had_effect |= effect->address != NULL;  // It has been counted.
        plan->parts |= footprint_parts(in, in->stmts[i]);
        if (step->kind == STEP_TEST_AHEAD || step->kind == STEP_DEFINE_HERE || step->kind == STEP_CLEAR_HERE)
            plan->uses_base[step->known.base] = true;
    }
    return true;
}
