#include "memq/tool/instrument/stretches.h"

#include "memq/tool/analysis/hooks.h"
#include "memq/tool/valgrind/core_private.h"

// Other bases are temporaries.
#define FIRST_SP UINT32_MAX
#define NO_BASE (UINT32_MAX - 1)

static struct stretch_step *steps;

static struct based_address atom_value(const struct based_address *temporaries, const IRExpr *atom) {
    return atom && atom->tag == Iex_RdTmp ? temporaries[atom->Iex.RdTmp.tmp]
                                          : (struct based_address){.base = NO_BASE};
}

static void derive(struct based_address *temporaries, IRTemp temporary, const IRExpr *value,
                   struct based_address sp) {
    struct based_address *result = &temporaries[temporary];
    if (value->tag == Iex_Get && value->Iex.Get.ty == Ity_I64) {
        if (value->Iex.Get.offset == GUEST_SP) *result = sp;
        if (value->Iex.Get.offset == GUEST_FRAME_POINTER) result->is_from_frame_pointer = true;
    } else if (value->tag == Iex_RdTmp) {
        *result = atom_value(temporaries, value);
    } else if (value->tag == Iex_Binop && value->Iex.Binop.arg1->tag == Iex_RdTmp &&
               value->Iex.Binop.arg2->tag == Iex_Const &&
               (value->Iex.Binop.op == Iop_Add64 || value->Iex.Binop.op == Iop_Sub64)) {
        uint64_t distance = value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
        *result = atom_value(temporaries, value->Iex.Binop.arg1);
        result->offset += value->Iex.Binop.op == Iop_Add64 ? distance : -distance;
    }
}

void stretches_begin(struct translation *translation) {
    const IRSB *in = translation->in;
    struct based_address *temporaries = LibVEX_Alloc((in->tyenv->types_used + 1) * sizeof *temporaries);
    struct based_address sp = {.base = FIRST_SP};
    for (int i = 0; i < in->tyenv->types_used; i++) temporaries[i] = (struct based_address){.base = i};
    steps = LibVEX_Alloc(in->stmts_used * sizeof *steps);
    for (int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_WrTmp)
            derive(temporaries, statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data, sp);
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_SP)
            sp = atom_value(temporaries, statement->Ist.Put.data);
        steps[i] = (struct stretch_step){atom_value(temporaries, translation->survey.effects[i].address), sp};
    }
}

const struct stretch_step *stretches_step(int index) { return &steps[index]; }

bool stretches_may_leave_before(const struct translation *translation, int index) {
    for (const struct analysis_hooks **each = translation->analyses; *each; each++)
        if ((*each)->may_leave_before && (*each)->may_leave_before(index)) return true;
    return false;
}

// A program that handles faults may go on from the middle of a basic block.
static bool ends_stretch(const struct translation *translation, int index) {
    const IRStmt *statement = translation->in->stmts[index];
    const struct effect *effect = &translation->survey.effects[index];
    if (statement->tag == Ist_IMark)
        return statement->Ist.IMark.addr >= translation->range.end ||
               statement->Ist.IMark.addr < translation->address;
    if (effect->address && core_faults_are_precise() && !effect->is_stack_relative) return true;
    return statement->tag == Ist_Exit || effect->switches_stack ||
           stretches_may_leave_before(translation, index);
}

// While the program can be stopped at any instruction, all that has run must be recorded.
int stretches_next_access(const struct translation *translation, int index) {
    if (translation->has_watches) return 0;
    while (++index < translation->in->stmts_used && !ends_stretch(translation, index))
        if (translation->survey.effects[index].address) return index;
    return 0;
}

static bool is_stack_word(const struct effect *effect) {
    return effect->is_stack_relative && effect->size == sizeof(uint64_t) && effect->mode != MODE_MODIFY &&
           !effect->guard && !effect->needs_aligning;
}

bool stretches_continues_in_next_word(const struct translation *translation, const struct effect *effect) {
    int index = stretches_index_of(translation, effect);
    int next = is_stack_word(effect) ? stretches_next_access(translation, index) : 0;
    const struct effect *other = &translation->survey.effects[next];
    if (!next || !is_stack_word(other) || other->mode != effect->mode) return false;
    struct based_address first = stretches_step(index)->address, second = stretches_step(next)->address;
    return first.base == second.base &&
           second.offset - first.offset == (effect->mode == MODE_READ ? effect->size : -effect->size);
}
