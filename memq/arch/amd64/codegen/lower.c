// Turns the statements of flat IR into ops.
#include "memq/arch/amd64/codegen/build.h"
#include "memq/arch/amd64/codegen/exits.h"
#include "memq/arch/amd64/codegen/operators.h"

const char RANGE_HELPER[] = "range_helper";

struct lowering {
    struct ops *ops;
    const IRSB *superblock;
    struct halves *temporaries;
    const struct codegen_target *target;
    struct unstored_flags flags;
};

static struct halves constant_of(struct ops *ops, const IRConst *constant) {
    switch (constant->tag) {
    case Ico_U1: return (struct halves){.low = build_constant(ops, constant->Ico.U1 & 1)};
    case Ico_U8: return (struct halves){.low = build_constant(ops, constant->Ico.U8)};
    case Ico_U16: return (struct halves){.low = build_constant(ops, constant->Ico.U16)};
    case Ico_U32: return (struct halves){.low = build_constant(ops, constant->Ico.U32)};
    case Ico_U64: return (struct halves){.low = build_constant(ops, constant->Ico.U64)};
    case Ico_V128:
    case Ico_V256: {
        if (constant->tag == Ico_V128 ? constant->Ico.V128 : constant->Ico.V256) break;
        value zeros = build_vector(ops, PXOR, NO_VALUE, NO_VALUE);
        return (struct halves){zeros, constant->tag == Ico_V256 ? zeros : NO_VALUE};
    }
    default: break;
    }
    return (struct halves){.low = build_refusal(ops)};
}

static struct halves halves_of(const struct lowering *lowering, const IRExpr *atom) {
    if (atom->tag == Iex_RdTmp) return lowering->temporaries[atom->Iex.RdTmp.tmp];
    if (atom->tag == Iex_Const) return constant_of(lowering->ops, atom->Iex.Const.con);
    return (struct halves){.low = build_refusal(lowering->ops)};
}

static value value_of(const struct lowering *lowering, const IRExpr *atom) {
    return halves_of(lowering, atom).low;
}

// Of one half. Floating-point numbers are only moved, and so count as integers.
static unsigned size_of(struct ops *ops, IRType type) {
    switch (type) {
    case Ity_I8 ... Ity_I64:
    case Ity_F32:
    case Ity_F64: return sizeofIRType(type);
    case Ity_V128:
    case Ity_V256: return VECTOR_SIZE;
    default: return build_refusal(ops);
    }
}

static struct address upper_half_at(struct ops *ops, struct address address) {
    if (__builtin_add_overflow(address.offset, VECTOR_SIZE, &address.offset)) build_refusal(ops);
    return address;
}

static struct halves load(struct ops *ops, struct address address, IRType type) {
    unsigned size = size_of(ops, type);
    struct op op = {.kind = OP_LOAD, .size = size, .bits = 8 * size, .address = address};
    value low = build(ops, op);
    if (type != Ity_V256) return (struct halves){.low = low};
    op.address = upper_half_at(ops, address);
    return (struct halves){low, build(ops, op)};
}

static void store(const struct lowering *lowering, struct address address, const IRExpr *atom) {
    struct ops *ops = lowering->ops;
    struct halves data = halves_of(lowering, atom);
    unsigned size = size_of(ops, typeOfIRExpr(lowering->superblock->tyenv, atom));
    struct op op = {
        .kind = OP_STORE, .size = size, .address = address, .inputs = {low_bytes_of(ops, data.low, size)}};
    build(ops, op);
    if (!data.high) return;
    op.address = upper_half_at(ops, address);
    op.inputs[0] = data.high;
    build(ops, op);
}

static value call(const struct lowering *lowering, struct op op, const IRCallee *callee, IRExpr **arguments) {
    op.constant = (uint64_t)callee->addr;
    op.bits = 64;
    for (int i = 0; arguments[i]; i++) {
        if (i == MAX_INPUTS) return build_refusal(lowering->ops);
        op.inputs[i] = value_of(lowering, arguments[i]);
    }
    return build(lowering->ops, op);
}

// VEX has a helper compute most conditions. After a subtraction or a logical operation, the machine can.
static value pure_call(const struct lowering *lowering, const IRCallee *callee, IRExpr **arguments) {
    extern ULong amd64g_calculate_condition(ULong code, ULong operation, ULong, ULong, ULong);
    struct ops *ops = lowering->ops;
    if (callee->addr == (void *)amd64g_calculate_condition && arguments[0]->tag == Iex_Const &&
        arguments[1]->tag == Iex_Const) {
        uint64_t code = arguments[0]->Iex.Const.con->Ico.U64,
                 operation = arguments[1]->Iex.Const.con->Ico.U64;
        enum family family = family_of(operation);
        if (code < ALWAYS && (family == SUB || family == LOGIC))
            return build_compare(ops, code, operand_size_of(operation), value_of(lowering, arguments[2]),
                                 family == SUB ? value_of(lowering, arguments[3]) : build_constant(ops, 0));
    }
    return call(lowering, (struct op){.kind = OP_PURE_CALL}, callee, arguments);
}

static value selection(const struct lowering *lowering, const IRExpr *choice) {
    struct ops *ops = lowering->ops;
    struct condition condition = condition_of(ops, value_of(lowering, choice->Iex.ITE.cond));
    struct halves no = halves_of(lowering, choice->Iex.ITE.iffalse);
    value yes = value_of(lowering, choice->Iex.ITE.iftrue);
    unsigned bits = ops->at[ops->at[yes].bits > ops->at[no.low].bits ? yes : no.low].bits;
    if (no.high || bits > 64) return build_refusal(ops);
    if (!condition.left) return yes;
    return build(
        ops, (struct op){.kind = OP_SELECT, .bits = bits, .condition = condition, .inputs = {no.low, yes}});
}

static struct address in_guest_state(Int offset) {
    return (struct address){.base = GUEST_STATE, .offset = offset};
}

static struct halves expression(const struct lowering *lowering, const IRExpr *e) {
    struct ops *ops = lowering->ops;
    switch (e->tag) {
    case Iex_Get: return load(ops, in_guest_state(e->Iex.Get.offset), e->Iex.Get.ty);
    case Iex_Load: return load(ops, address_of(ops, value_of(lowering, e->Iex.Load.addr)), e->Iex.Load.ty);
    case Iex_Unop: return operators_unary(ops, e->Iex.Unop.op, halves_of(lowering, e->Iex.Unop.arg));
    case Iex_Binop: {
        struct halves left = halves_of(lowering, e->Iex.Binop.arg1);
        return operators_binary(ops, e->Iex.Binop.op, left, halves_of(lowering, e->Iex.Binop.arg2));
    }
    case Iex_ITE: return (struct halves){.low = selection(lowering, e)};
    case Iex_CCall:
        if (e->Iex.CCall.retty != Ity_I64) build_refusal(ops);
        return (struct halves){.low = pure_call(lowering, e->Iex.CCall.cee, e->Iex.CCall.args)};
    default: return halves_of(lowering, e);
    }
}

static void dirty_call(const struct lowering *lowering, const IRDirty *dirty) {
    struct ops *ops = lowering->ops;
    if (dirty->cee->name == RANGE_HELPER) {
        build(ops, (struct op){.kind = OP_RANGE_CALL,
                               .address = address_of(ops, value_of(lowering, dirty->args[0])),
                               .inputs = {value_of(lowering, dirty->args[1])},
                               .constant = dirty->args[2]->Iex.Const.con->Ico.U64});
        return;
    }
    struct op op = {.kind = OP_CALL, .condition = condition_of(ops, value_of(lowering, dirty->guard))};
    value result = call(lowering, op, dirty->cee, dirty->args);
    if (dirty->tmp == IRTemp_INVALID) return;
    if (op.condition.left || typeOfIRTemp(lowering->superblock->tyenv, dirty->tmp) != Ity_I64)
        build_refusal(ops);
    lowering->temporaries[dirty->tmp] = (struct halves){.low = result};
}

static void leave(const struct lowering *lowering, struct condition condition, value destination,
                  IRJumpKind kind) {
    exits_build(lowering->ops, condition, destination, kind, &lowering->flags, lowering->target->stable);
}

// Whether the statement is an access of the program's, whose fault a handler or a debugger would see.
static bool may_fault_visibly(const struct lowering *lowering, const IRStmt *s) {
    const IRExpr *data = s->tag == Ist_WrTmp ? s->Ist.WrTmp.data : NULL;
    const IRExpr *address = data && data->tag == Iex_Load ? data->Iex.Load.addr
                            : s->tag == Ist_Store         ? s->Ist.Store.addr
                                                          : NULL;
    if (!address || !lowering->target->may_stop_midway) return false;
    return address->tag != Iex_Const || !lowering->target->is_tools(address->Iex.Const.con->Ico.U64);
}

// Whether the statement reads the flags' record, or may stop where something else does.
static bool needs_flags(const struct lowering *lowering, const IRStmt *s) {
    if (s->tag == Ist_WrTmp && s->Ist.WrTmp.data->tag == Iex_Get)
        return is_flag_word(s->Ist.WrTmp.data->Iex.Get.offset);
    if (s->tag == Ist_Dirty)
        return lowering->target->may_stop_midway && s->Ist.Dirty.details->cee->name != RANGE_HELPER;
    return may_fault_visibly(lowering, s);
}

// A program may load from a pointer only to see whether that faults.
static void assign(const struct lowering *lowering, const IRStmt *s) {
    struct halves result = expression(lowering, s->Ist.WrTmp.data);
    lowering->temporaries[s->Ist.WrTmp.tmp] = result;
    if (may_fault_visibly(lowering, s))
        build(lowering->ops, (struct op){.kind = OP_KEEP, .inputs = {result.low, result.high}});
}

static void statement(struct lowering *lowering, const IRStmt *s) {
    struct ops *ops = lowering->ops;
    if (needs_flags(lowering, s)) flags_store(ops, &lowering->flags);
    switch (s->tag) {
    case Ist_NoOp:
    case Ist_AbiHint: break;
    case Ist_IMark:
        lowering->flags.family = FAMILIES;
        if (s->Ist.IMark.addr < ops->lowest_byte) ops->lowest_byte = s->Ist.IMark.addr;
        if (s->Ist.IMark.addr + s->Ist.IMark.len > ops->highest_byte + 1)
            ops->highest_byte = s->Ist.IMark.addr + s->Ist.IMark.len - 1;
        break;
    case Ist_WrTmp: assign(lowering, s); break;
    case Ist_Put:
        if (is_flag_word(s->Ist.Put.offset))
            flags_set(ops, &lowering->flags, s->Ist.Put.offset, value_of(lowering, s->Ist.Put.data));
        else
            store(lowering, in_guest_state(s->Ist.Put.offset), s->Ist.Put.data);
        break;
    case Ist_Store:
        store(lowering, address_of(ops, value_of(lowering, s->Ist.Store.addr)), s->Ist.Store.data);
        break;
    case Ist_Dirty: dirty_call(lowering, s->Ist.Dirty.details); break;
    case Ist_Exit: {
        struct condition condition = condition_of(ops, value_of(lowering, s->Ist.Exit.guard));
        leave(lowering, condition, constant_of(ops, s->Ist.Exit.dst).low, s->Ist.Exit.jk);
        break;
    }
    default: build_refusal(ops);
    }
}

void ops_lower(struct ops *ops, const IRSB *superblock, const struct codegen_target *target) {
    struct lowering lowering = {
        .ops = ops,
        .superblock = superblock,
        .temporaries = LibVEX_Alloc(superblock->tyenv->types_used * sizeof(struct halves)),
        .target = target,
        .flags.family = FAMILIES,
    };
    ops->at[GUEST_STATE] = (struct op){.kind = OP_ADDRESS, .place = in(RBP)};
    ops->count = FIRST_OP;
    ops->is_refused = false;
    ops->lowest_byte = UINT64_MAX;
    ops->highest_byte = 0;
    for (Int i = 0; i < superblock->stmts_used && !ops->is_refused; i++)
        statement(&lowering, superblock->stmts[i]);
    if (!ops->is_refused)
        leave(&lowering, (struct condition){0}, value_of(&lowering, superblock->next), superblock->jumpkind);
    if (!ops->is_refused) exits_put_likelier_first(ops);
}
