// Writes the code for ops that have their places. What seldom runs goes after the rest.
#include "memq/arch/amd64/codegen/dispatch.h"
#include "memq/arch/amd64/flags.h"

enum { MOST_BYTES_PER_OP = 512, SSE2 = 0x660f00 };

static void emit_arithmetic(const struct emitter *emitter, const struct op *op, enum reg result) {
    struct code *code = emitter->code;
    value right = op->inputs[1];
    uint64_t constant = emitter->ops->at[right].constant;
    operand_move(emitter, result, op->inputs[0]);
    if (op->kind == OP_MULTIPLY) {
        encode(code, 0x0faf, op->size, result, operand_place(emitter, right, RCX));
    } else if (op->kind == OP_ALU && operand_is_immediate(emitter, right, op->size)) {
        encode_alu_constant(code, op->code, op->size, in(result), constant);
    } else if (op->kind == OP_ALU) {
        encode_alu(code, op->code, op->size, result, operand_place(emitter, right, RCX));
    } else if (operand_is_immediate(emitter, right, 1)) {
        encode(code, 0xc1, 8, op->code, in(result));
        encode_bytes(code, constant, 1);
    } else {
        operand_move(emitter, RCX, right);
        encode(code, 0xd3, 8, op->code, in(result));
    }
}

static void emit_vector(const struct emitter *emitter, const struct op *op, enum reg result) {
    enum reg right = op->inputs[0] ? operand_in_register(emitter, op->inputs[1], XMM1) : result;
    if (op->inputs[0]) operand_move(emitter, result, op->inputs[0]);
    encode(emitter->code, SSE2 | op->code, 4, result, in(right));
}

static void save_or_restore(const struct emitter *emitter, uint32_t registers, bool saves) {
    for (; registers; registers &= registers - 1) {
        enum reg reg = __builtin_ctz(registers);
        unsigned size = reg >= XMM0 ? VECTOR_SIZE : 8;
        if (saves)
            encode_store(emitter->code, size, save_slot(reg), reg);
        else
            encode_load(emitter->code, size, reg, save_slot(reg));
    }
}

// Of the registers for arguments, only the last two can hold inputs, so the sixth goes by way of RAX.
static void emit_arguments(const struct emitter *emitter, const struct op *op) {
    static const enum reg registers[] = {RDI, RSI, RDX, RCX, R8};
    if (op->inputs[5]) operand_move(emitter, RAX, op->inputs[5]);
    for (int i = 0; i < 5 && op->inputs[i]; i++) operand_move(emitter, registers[i], op->inputs[i]);
    if (op->inputs[5]) encode_load(emitter->code, 8, R9, in(RAX));
}

// Leaves the result in RAX. A range call's test has left the range in RSI.
static void emit_call(const struct emitter *emitter, const struct op *op) {
    save_or_restore(emitter, op->live_registers, true);
    if (op->kind == OP_RANGE_CALL)
        encode(emitter->code, 0x8d, 8, RDI, operand_address(emitter, op->address));
    else
        emit_arguments(emitter, op);
    encode_constant(emitter->code, RAX, op->constant);
    encode(emitter->code, 0xff, 4, 2, in(RAX));
    save_or_restore(emitter, op->live_registers, false);
}

static void emit_result(const struct emitter *emitter, const struct op *op, enum reg result) {
    struct code *code = emitter->code;
    value first = op->inputs[0];
    switch (op->kind) {
    case OP_LOAD: encode_load(code, op->size, result, operand_address(emitter, op->address)); break;
    case OP_ADDRESS: encode(code, 0x8d, 8, result, operand_address(emitter, op->address)); break;
    case OP_ZERO_EXTEND: encode_load(code, op->size, result, operand_place(emitter, first, RCX)); break;
    case OP_SIGN_EXTEND: {
        uint32_t opcode = op->size == 1 ? 0x0fbe : op->size == 2 ? 0x0fbf : 0x63;
        encode(code, opcode, 8, result, operand_place(emitter, first, RCX));
        break;
    }
    case OP_LOWEST_BIT: encode(code, 0x0fbc, 8, result, operand_place(emitter, first, RCX)); break;
    case OP_MULTIPLY_HIGH:
        operand_move(emitter, RAX, first);
        encode(code, 0xf7, 8, op->code, operand_place(emitter, op->inputs[1], RCX));
        encode_load(code, 8, result, in(RDX));
        break;
    case OP_COMPARE:
        encode(code, 0x0f90 | operand_condition(emitter, op->condition), 4, 0, in(RCX));
        encode_load(code, 1, result, in(RCX));
        break;
    case OP_SELECT: {
        unsigned condition = operand_condition(emitter, op->condition);
        operand_move(emitter, result, first);
        encode(code, 0x0f40 | condition, 8, result, operand_place(emitter, op->inputs[1], RCX));
        break;
    }
    case OP_VECTOR: emit_vector(emitter, op, result); break;
    case OP_TO_VECTOR: encode(code, SSE2 | 0x6e, 8, result, operand_place(emitter, first, RCX)); break;
    case OP_LOW_WORD:
        encode(code, SSE2 | 0x7e, 8, operand_in_register(emitter, first, XMM1), in(result));
        break;
    case OP_SIGN_BITS:
        encode(code, SSE2 | 0xd7, 4, result, in(operand_in_register(emitter, first, XMM1)));
        break;
    case OP_CALL:
    case OP_PURE_CALL:
        emit_call(emitter, op);
        encode_load(code, 8, result, in(RAX));
        break;
    default: emit_arithmetic(emitter, op, result);
    }
}

static void emit_value(const struct emitter *emitter, const struct op *op) {
    struct place place = op->place;
    bool waits = op->address.base == GUEST_STATE && place.is_memory && place.offset == op->address.offset;
    if (waits) return;
    enum reg result = !place.is_memory ? place.base : is_vector(op) ? XMM0 : RAX;
    emit_result(emitter, op, result);
    if (place.is_memory) encode_store(emitter->code, is_vector(op) ? VECTOR_SIZE : 8, place, result);
}

// A part of an op that seldom runs.
struct detour {
    const struct op *op;
    uint8_t *jump_end, *resume;
};

// Returns the end of the jump for a miss.
static uint8_t *emit_range_test(const struct emitter *emitter, const struct op *op) {
    struct code *code = emitter->code;
    encode(code, 0x8d, 8, RAX, operand_address(emitter, op->address));
    operand_move(emitter, RSI, op->inputs[0]);
    encode_alu(code, ALU_SUB, 8, RAX, at(RSI, offsetof(struct counted_range, start)));
    encode_alu(code, ALU_COMPARE, 8, RAX, at(RSI, offsetof(struct counted_range, width)));
    uint8_t *missed = encode_jump(code, 2 * IF_BELOW + 1, 4);
    encode_alu_constant(code, ALU_ADD, 8, at(RSI, offsetof(struct counted_range, hits)), 1);
    return missed;
}

// Returns the end of the jump to its detour, if it has one.
static uint8_t *emit_effect(const struct emitter *emitter, const struct op *op) {
    struct code *code = emitter->code;
    if (op->kind == OP_RANGE_CALL) return emit_range_test(emitter, op);
    if (op->condition.left && (op->kind == OP_CALL || op->code))
        return encode_jump(code, operand_condition(emitter, op->condition), 4);
    if (op->kind == OP_STORE) {
        operand_store(emitter, op->size, operand_address(emitter, op->address), op->inputs[0]);
    } else if (op->kind == OP_ADD_TO) {
        encode_alu_constant(code, ALU_ADD, 8, operand_address(emitter, op->address), op->constant);
    } else if (op->kind == OP_CALL) {
        emit_call(emitter, op);
    } else if (op->kind == OP_EXIT) {
        uint8_t *stays =
            op->condition.left ? encode_jump(code, operand_condition(emitter, op->condition) ^ 1, 1) : NULL;
        dispatch_emit_exit(emitter, op);
        if (stays) encode_aim(stays, 1, code->next);
    }
    return NULL;
}

static void emit_detour(const struct emitter *emitter, const struct detour *detour) {
    encode_aim(detour->jump_end, 4, emitter->code->next);
    if (detour->op->kind == OP_EXIT) {
        dispatch_emit_exit(emitter, detour->op);
    } else {
        emit_call(emitter, detour->op);
        encode_aim(encode_jump(emitter->code, ALWAYS, 4), 4, detour->resume);
    }
}

static bool has_room(const struct code *code) { return code->end - code->next > MOST_BYTES_PER_OP; }

// False if the code does not fit.
static bool emit_all(const struct emitter *emitter) {
    static struct detour detours[MAX_OPS];
    struct detour *last = detours;
    const struct ops *ops = emitter->ops;
    dispatch_emit_entry(emitter);
    for (const struct op *op = &ops->at[FIRST_OP]; op < &ops->at[ops->count] && has_room(emitter->code);
         op++) {
        if (op->last_use) {
            emit_value(emitter, op);
        } else if (!is_dead(op)) {
            uint8_t *jump_end = emit_effect(emitter, op);
            if (jump_end) *last++ = (struct detour){op, jump_end, emitter->code->next};
        }
    }
    for (const struct detour *detour = detours; detour < last && has_room(emitter->code); detour++)
        emit_detour(emitter, detour);
    return has_room(emitter->code);
}

size_t arch_compile(const IRSB *superblock, const struct codegen_target *target, uint8_t *code,
                    size_t capacity) {
    static struct ops ops;
    struct code written = {code, code + capacity};
    ops_lower(&ops, superblock, target);
    if (!ops.is_refused) ops_allocate(&ops);
    return !ops.is_refused && emit_all(&(struct emitter){&ops, target->dispatcher, &written})
               ? written.next - code
               : 0;
}
