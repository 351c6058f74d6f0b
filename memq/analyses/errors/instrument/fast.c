#include "memq/analyses/errors/instrument/fast.h"

#include "memq/analyses/errors/checks/accesses.h"
#include "memq/analyses/errors/instrument/bits.h"
#include "memq/analyses/errors/instrument/footprint.h"
#include "memq/analyses/errors/instrument/plan.h"
#include "memq/analyses/errors/memory/registers.h"
#include "memq/analyses/errors/memory/stack.h"
#include "memq/recording/validity/validity.h"
#include "memq/tool/instrument/fallback.h"
#include "memq/tool/valgrind/core_private.h"

static struct plan plan;
static IRExpr *states_of_base[BASES];

bool fast_begin(const struct translation *translation) { return plan_make(translation, &plan); }

// The integer that has the states of a step's bytes, and which bits of it those are.
struct states {
    IRExpr *address;
    IRType type;
    uint64_t mask;
};

static IRExpr *states_at(struct known_address known, uint64_t size) {
    if (known.base == BASE_ZERO) return ir_pointer(plan_states_of(known.offset, size));
    return plus(states_of_base[known.base],
                (known.offset - (int64_t)((uint64_t)known.offset % STATES_PER_BYTE)) / STATES_PER_BYTE);
}

static struct states states_of(const struct step *step) {
    unsigned shift = validity_shift(step->known.offset), bits = shift + 2 * step->size;
    return (struct states){states_at(step->known, step->size),
                           bits <= 8    ? Ity_I8
                           : bits <= 16 ? Ity_I16
                           : bits <= 32 ? Ity_I32
                                        : Ity_I64,
                           UINT64_MAX >> (64 - 2 * step->size) << shift};
}

static IRExpr *load_states(struct states states) {
    return emit(IRExpr_Load(Iend_LE, states.type, states.address));
}

// Returns a word that is 0 if the register lies in the stack map, and is aligned.
static IRExpr *map_base(enum known_base base, IRExpr *value) {
    enum { WITHIN = STACK_MAP_SPAN - sizeof(uint64_t) };
    IRExpr *distance = binary(Iop_Sub64, value, ir_slot(bits_out, SLOT_STACK_MAP_START));
    IRExpr *index = binary(Iop_Shr64, bits_and(distance, ir_constant(WITHIN)),
                           small_constant(floor_log2(STATES_PER_BYTE)));
    states_of_base[base] = binary(Iop_Add64, ir_slot(bits_out, SLOT_STACK_MAP_STATES), index);
    return bits_and(distance, ir_constant(~(uint64_t)WITHIN));
}

// Most are aligned words, whose states can be combined before they are tested.
static IRExpr *test_ahead(const struct translation *translation) {
    IRExpr *unusual = NULL, *of_words = NULL;
    for (const struct step *step = plan.steps; step < plan.steps + translation->in->stmts_used; step++) {
        if (step->kind != STEP_TEST_AHEAD) continue;
        struct states states = states_of(step);
        IRExpr *loaded = to_word(load_states(states));
        if (states.mask == UINT16_MAX)
            of_words = of_words ? bits_and(of_words, loaded) : loaded;
        else
            unusual = bits_or(unusual, bits_and(bits_not(loaded), ir_constant(states.mask)));
    }
    return bits_or(unusual, of_words ? bits_xor(of_words, ir_constant(UINT16_MAX)) : NULL);
}

void fast_emit_guard(struct translation *translation) {
    IRExpr *unusual =
        plan.parts ? bits_and(ir_slot(bits_out, SLOT_UNDEFINED_PARTS), ir_constant(plan.parts)) : NULL;
    if (plan.uses_base[BASE_SP]) unusual = bits_or(unusual, map_base(BASE_SP, translation_sp(translation)));
    if (plan.uses_base[BASE_FRAME_POINTER])
        unusual = bits_or(unusual, map_base(BASE_FRAME_POINTER, ir_register(bits_out, GUEST_FRAME_POINTER)));
    unusual = bits_or(unusual, test_ahead(translation));
    if (unusual) fallback_emit_exit(translation, bits_any(unusual));
}

static void define_here(const struct step *step) {
    struct states states = states_of(step);
    IRExpr *defined = bits_constant(states.type, states.mask);
    bool is_whole = states.mask == UINT64_MAX >> (64 - 8 * sizeofIRType(states.type));
    addStmtToIRSB(bits_out, IRStmt_Store(Iend_LE, states.address,
                                         is_whole ? defined : bits_or(load_states(states), defined)));
}

static void clear_here(const struct step *step) {
    for (uint32_t done = 0, total = step->size / STATES_PER_BYTE; done < total;) {
        unsigned log2 = min_u64(floor_log2(total - done), 3);
        IRExpr *address = states_at(
            (struct known_address){step->known.base, step->known.offset + done * STATES_PER_BYTE}, 0);
        addStmtToIRSB(bits_out, IRStmt_Store(Iend_LE, address,
                                             bits_constant(Ity_I8 + log2, validity_pattern(BYTE_UNDEFINED))));
        done += 1 << log2;
    }
}

// That records the access before it is made, which would count it twice if a fault's handler had it tried
// again.
static void *joined_handler(const struct effect *effect, const struct step *step, uint32_t access_site) {
    bool is_same = access_site && ACCESS_SITES[access_site].kind == ACCESS_DYNAMIC &&
                   !effect->needs_aligning && eqIRAtom(effect->address, step->address) &&
                   effect->size == step->size;
    return is_same && !core_faults_are_precise() ? accesses_joined_handler(&ACCESS_SITES[access_site]) : NULL;
}

static bool emit_access(struct translation *translation, int index, uint32_t access_site) {
    const struct step *step = &plan.steps[index];
    void *joined = joined_handler(&translation->survey.effects[index], step, access_site);
    IRExpr *window = ir_pointer(&WINDOWS[joined ? ACCESS_SITES[access_site].window : 0]);
    if (step->kind == STEP_DEFINE) {
        IRExpr *sp = translation_sp(translation);
        if (joined)
            IR_CALL(bits_out, NULL, joined, step->address, window, sp);
        else
            IR_CALL(bits_out, NULL, accesses_handlers(step->size)->define, step->address,
                    access_info_for(translation, step->size), sp);
        return joined;
    }
    IRDirty *test = joined ? IR_CALL(bits_out, NULL, joined, step->address, window)
                           : IR_CALL(bits_out, NULL, accesses_handlers(step->size)->test, step->address,
                                     ir_constant(step->size));
    fallback_emit_exit(translation, bits_any(ir_result(bits_out, test)));
    return joined;
}

bool fast_may_leave_before(int index) { return plan.steps[index].kind == STEP_TEST; }

bool fast_before_statement(struct translation *translation, int index, uint32_t access_site) {
    const struct step *step = &plan.steps[index];
    switch (step->kind) {
    case STEP_TEST:
    case STEP_DEFINE: return emit_access(translation, index, access_site);
    case STEP_DEFINE_HERE: define_here(step); break;
    case STEP_CLEAR_HERE: clear_here(step); break;
    case STEP_CLEAR: IR_CALL(bits_out, NULL, stack_clear, step->address, ir_constant(step->size)); break;
    case STEP_MOVE_SP:
        IR_CALL(bits_out, NULL, stack_moved, translation_sp(translation), step->address);
        break;
    default: break;
    }
    return false;
}
