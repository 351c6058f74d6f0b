// Shorthand for writing flat VEX IR, in which every operand is a temporary or a constant.
#pragma once

#include "memq/tool/valgrind/guest.h"

static inline IRExpr *ir_constant(uint64_t value) { return IRExpr_Const(IRConst_U64(value)); }
static inline IRExpr *ir_pointer(const void *address) { return ir_constant((uint64_t)address); }

static inline IRExpr *ir_assign(IRSB *out, IRExpr *value) {
    IRTemp temporary = newIRTemp(out->tyenv, typeOfIRExpr(out->tyenv, value));
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr *ir_unary(IRSB *out, IROp operation, IRExpr *operand) {
    return ir_assign(out, IRExpr_Unop(operation, operand));
}

static inline IRExpr *ir_binary(IRSB *out, IROp operation, IRExpr *left, IRExpr *right) {
    return ir_assign(out, IRExpr_Binop(operation, left, right));
}

static inline IRExpr *ir_register(IRSB *out, Int offset) {
    return ir_assign(out, IRExpr_Get(offset, Ity_I64));
}

static inline IRExpr *ir_slot(IRSB *out, enum guest_slot slot) {
    return ir_register(out, GUEST_STATE_SIZE + slot);
}

static inline void ir_set_slot(IRSB *out, enum guest_slot slot, IRExpr *value) {
    addStmtToIRSB(out, IRStmt_Put(GUEST_STATE_SIZE + slot, value));
}

static inline IRExpr *ir_load(IRSB *out, const uint64_t *address) {
    return ir_assign(out, IRExpr_Load(Iend_LE, Ity_I64, ir_pointer(address)));
}

static inline void ir_store(IRSB *out, void *address, IRExpr *value) {
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, ir_pointer(address), value));
}

// `guard` may be NULL.
static inline IRDirty *ir_call(IRSB *out, IRExpr *guard, const HChar *name, void *helper,
                               IRExpr **arguments) {
    IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(helper), arguments);
    if (guard) call->guard = guard;
    addStmtToIRSB(out, IRStmt_Dirty(call));
    return call;
}

// The word that a helper returns.
static inline IRExpr *ir_result(IRSB *out, IRDirty *call) {
    return IRExpr_RdTmp(call->tmp = newIRTemp(out->tyenv, Ity_I64));
}

#define IR_CALL(out, guard, helper, ...)                                                                     \
    ir_call(out, guard, #helper, helper, ir_arguments((IRExpr *[]){__VA_ARGS__, NULL}))

static inline IRExpr **ir_arguments(IRExpr **arguments) { return shallowCopyIRExprVec(arguments); }
