#include "memq/arch/amd64/codegen/dispatch.h"

#include "memq/arch/amd64/flags.h"
#include "memq/arch/guest.h"

enum { GROUP_FF = 0xff, DECREMENT = 1, CALL = 2, JUMP = 4 };

// The dispatcher's cache of translations. Each set begins with the address that it has most lately been asked
// for, and that of its code.
enum { CACHE_SET_BITS = 13, CACHE_SET_SIZE_LOG2 = 6 };
extern char vgPlain_tt_fast[];

void dispatch_emit_entry(const struct emitter *emitter) {
    struct code *code = emitter->code;
    encode(code, GROUP_FF, 4, DECREMENT, at(RBP, GUEST_BLOCKS_LEFT));
    uint8_t *has_time = encode_jump(code, 2 * IF_SIGN + 1, 1);
    encode(code, GROUP_FF, 4, JUMP, at(RBP, offsetof(VexGuestAMD64State, host_EvC_FAILADDR)));
    encode_aim(has_time, 1, code->next);
}

static void jump_to(struct code *code, const void *target) {
    encode_constant(code, RAX, (uint64_t)target);
    encode(code, GROUP_FF, 4, JUMP, in(RAX));
}

// Valgrind turns these 13 bytes into a jump to the destination's code. One that leads forward cannot make a
// loop by itself, and so skips the entry's count.
static void emit_chained(const struct emitter *emitter, uint64_t destination) {
    const VexTranslateArgs *target = emitter->target;
    bool is_forward = destination > emitter->ops->highest_byte;
    encode_bytes(emitter->code, 0xbb49, 2);  // movabs to R11
    encode_bytes(
        emitter->code,
        (uint64_t)(is_forward ? target->disp_cp_chain_me_to_fastEP : target->disp_cp_chain_me_to_slowEP), 8);
    encode(emitter->code, GROUP_FF, 4, CALL, in(R11));
}

// Each return and indirect jump has a jump of its own, which the processor predicts better than a shared one.
static void emit_lookup(const struct emitter *emitter, enum reg destination) {
    struct code *code = emitter->code;
    int32_t sets = (intptr_t)vgPlain_tt_fast;
    encode_load(code, 4, RCX, in(destination));
    encode(code, 0xc1, 4, SHIFT_RIGHT, in(RCX));
    encode_bytes(code, CACHE_SET_BITS, 1);
    encode_alu(code, ALU_XOR, 4, RCX, in(destination));
    encode_alu_constant(code, ALU_AND, 4, in(RCX), (1 << CACHE_SET_BITS) - 1);
    encode(code, 0xc1, 4, SHIFT_LEFT, in(RCX));
    encode_bytes(code, CACHE_SET_SIZE_LOG2, 1);
    encode_alu(code, ALU_COMPARE, 8, destination, at(RCX, sets));
    uint8_t *missed = encode_jump(code, 2 * IF_ZERO + 1, 1);
    encode(code, GROUP_FF, 4, JUMP, at(RCX, sets + 8));
    encode_aim(missed, 1, code->next);
    jump_to(code, emitter->target->disp_cp_xindir);
}

void dispatch_emit_exit(const struct emitter *emitter, const struct op *exit) {
    const struct op *destination = &emitter->ops->at[exit->inputs[0]];
    for (int i = 0; i < FLAG_WORDS; i++)
        if (exit->inputs[1 + i])
            operand_store(emitter, 8, at(RBP, GUEST_OFFSET(CC_OP) + 8 * i), exit->inputs[1 + i]);
    operand_store(emitter, 8, at(RBP, GUEST_IP), exit->inputs[0]);
    if (exit->code) {
        encode_constant(emitter->code, RBP, exit->code);
        jump_to(emitter->code, emitter->target->disp_cp_xassisted);
    } else if (destination->kind == OP_CONSTANT) {
        emit_chained(emitter, destination->constant);
    } else {
        emit_lookup(emitter, destination->place.is_memory ? RAX : destination->place.base);
    }
}
