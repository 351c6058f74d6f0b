#include "memq/analyses/errors/instrument/expressions.h"

#include "memq/analyses/errors/instrument/rules.h"
#include "memq/analyses/errors/memory/registers.h"

enum { WORD = sizeof(uint64_t), MAX_OPERANDS = 6 };

struct shadowed expressions_atom(const struct shadowed *temporaries, IRExpr *atom) {
    bool is_known = atom->tag == Iex_RdTmp && temporaries[atom->Iex.RdTmp.tmp].value;
    return is_known ? temporaries[atom->Iex.RdTmp.tmp] : (struct shadowed){.value = atom};
}

// A vector takes the origin of its first word that has undefined bits.
struct shadowed expressions_get(int offset, IRType type) {
    struct shadowed got = {.value = emit(IRExpr_Get(offset, type))};
    if (guest_data_part_at(offset) < 0) return got;
    got.bits = emit(IRExpr_Get(UNDEFINED_BITS + offset, bits_type(type)));
    int first = offset - offset % WORD;
    for (int word = (offset + sizeofIRType(type) - 1) / WORD * WORD; word >= first; word -= WORD) {
        IRExpr *origin = plus(ir_register(bits_out, ORIGINS + word), offset - word);
        got.origin = got.origin
                         ? choose(bits_any(ir_register(bits_out, UNDEFINED_BITS + word)), origin, got.origin)
                         : origin;
    }
    return got;
}

void expressions_put(int offset, struct shadowed data) {
    if (guest_data_part_at(offset) < 0) return;
    addStmtToIRSB(bits_out, IRStmt_Put(UNDEFINED_BITS + offset, bits_of(data)));
    int size = sizeofIRType(type_of(data.value));
    for (int word = offset - offset % WORD; data.bits && word < offset + size; word += WORD) {
        IRExpr *origin = plus(data.origin, word - offset);
        if (size < WORD) origin = choose(bits_any(data.bits), origin, ir_register(bits_out, ORIGINS + word));
        addStmtToIRSB(bits_out, IRStmt_Put(ORIGINS + word, origin));
    }
}

// The elements of an array of data registers are words.
static IRRegArray *shadow_array(const IRRegArray *array, int shadow) {
    return mkIRRegArray(shadow + array->base, Ity_I64, array->nElems);
}

void expressions_put_indexed(const IRPutI *put, struct shadowed data) {
    if (guest_data_part_at(put->descr->base) < 0) return;
    addStmtToIRSB(bits_out, IRStmt_PutI(mkIRPutI(shadow_array(put->descr, UNDEFINED_BITS), put->ix, put->bias,
                                                 bits_of(data))));
    if (data.bits)
        addStmtToIRSB(bits_out, IRStmt_PutI(mkIRPutI(shadow_array(put->descr, ORIGINS), put->ix, put->bias,
                                                     data.origin)));
}

static struct shadowed get_indexed(IRRegArray *array, IRExpr *index, int bias) {
    struct shadowed got = {.value = emit(IRExpr_GetI(array, index, bias))};
    if (guest_data_part_at(array->base) < 0) return got;
    got.bits = emit(IRExpr_GetI(shadow_array(array, UNDEFINED_BITS), index, bias));
    got.origin = emit(IRExpr_GetI(shadow_array(array, ORIGINS), index, bias));
    return got;
}

static int gather(const struct shadowed *temporaries, IRExpr *const *atoms, struct shadowed *operands) {
    int count = 0;
    for (; atoms[count]; count++) operands[count] = expressions_atom(temporaries, atoms[count]);
    return count;
}

static struct shadowed apply(const struct shadowed *temporaries, IROp op, IRExpr *const *atoms) {
    struct shadowed in[MAX_OPERANDS] = {0};
    int count = gather(temporaries, atoms, in);
    struct shadowed result = {
        .value = emit(count == 1   ? IRExpr_Unop(op, in[0].value)
                      : count == 2 ? IRExpr_Binop(op, in[0].value, in[1].value)
                      : count == 3 ? IRExpr_Triop(op, in[0].value, in[1].value, in[2].value)
                                   : IRExpr_Qop(op, in[0].value, in[1].value, in[2].value, in[3].value))};
    rules_apply(op, in, count, &result);
    return result;
}

static struct shadowed apply_choice(const struct shadowed *temporaries, const IRExpr *choice) {
    struct shadowed in[MAX_OPERANDS] = {0};
    gather(temporaries,
           (IRExpr *[]){choice->Iex.ITE.cond, choice->Iex.ITE.iftrue, choice->Iex.ITE.iffalse, NULL}, in);
    struct shadowed result = {.value = choose(in[0].value, in[1].value, in[2].value)};
    rules_apply_choice(in[0], in[1], in[2], &result);
    return result;
}

static struct shadowed apply_helper(const struct shadowed *temporaries, const IRExpr *call) {
    struct shadowed in[MAX_OPERANDS] = {0};
    int count = gather(temporaries, call->Iex.CCall.args, in);
    IRExpr **values = shallowCopyIRExprVec(call->Iex.CCall.args);
    for (int i = 0; i < count; i++) values[i] = in[i].value;
    struct shadowed result = {.value =
                                  emit(IRExpr_CCall(call->Iex.CCall.cee, call->Iex.CCall.retty, values))};
    rules_apply_helper(call->Iex.CCall.cee, in, count, &result);
    return result;
}

struct shadowed expressions_evaluate(const struct shadowed *temporaries, const IRExpr *expression) {
    const IRTriop *triop = expression->Iex.Triop.details;
    const IRQop *qop = expression->Iex.Qop.details;
    switch (expression->tag) {
    case Iex_Get: return expressions_get(expression->Iex.Get.offset, expression->Iex.Get.ty);
    case Iex_GetI:
        return get_indexed(expression->Iex.GetI.descr,
                           expressions_atom(temporaries, expression->Iex.GetI.ix).value,
                           expression->Iex.GetI.bias);
    case Iex_Unop:
        return apply(temporaries, expression->Iex.Unop.op, (IRExpr *[]){expression->Iex.Unop.arg, NULL});
    case Iex_Binop:
        return apply(temporaries, expression->Iex.Binop.op,
                     (IRExpr *[]){expression->Iex.Binop.arg1, expression->Iex.Binop.arg2, NULL});
    case Iex_Triop:
        return apply(temporaries, triop->op, (IRExpr *[]){triop->arg1, triop->arg2, triop->arg3, NULL});
    case Iex_Qop:
        return apply(temporaries, qop->op, (IRExpr *[]){qop->arg1, qop->arg2, qop->arg3, qop->arg4, NULL});
    case Iex_ITE: return apply_choice(temporaries, expression);
    case Iex_CCall: return apply_helper(temporaries, expression);
    default: return expressions_atom(temporaries, (IRExpr *)expression);
    }
}
