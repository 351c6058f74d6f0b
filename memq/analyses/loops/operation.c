#include "memq/analyses/loops/operation.h"

#include <Zydis/Zydis.h>
#include <string.h>

#define IS(name) case ZYDIS_MNEMONIC_##name:
#define AVX(name) IS(name) IS(V##name)
#define FLOATS(name) AVX(name##SS) AVX(name##SD) AVX(name##PS) AVX(name##PD)
#define LANES(name) AVX(name##B) AVX(name##W) AVX(name##D)
#define BITWISE(name) IS(name) AVX(P##name) AVX(name##PS) AVX(name##PD)
#define ORDERED(a, b, c, d)                                                                                  \
    IS(J##a) IS(J##b) IS(J##c) IS(J##d) IS(CMOV##a) IS(CMOV##b) IS(CMOV##c) IS(CMOV##d)

// clang-format off
static enum opcode opcode_of(const ZydisDecodedInstruction *instruction) {
    switch (instruction->mnemonic) {
    IS(MOV) IS(MOVZX) IS(MOVSX) IS(MOVSXD) IS(CDQE) IS(CWDE) AVX(MOVD) AVX(MOVQ) AVX(MOVSS) AVX(MOVSD)
    AVX(MOVAPS) AVX(MOVAPD) AVX(MOVUPS) AVX(MOVUPD) AVX(MOVDQA) AVX(MOVDQU) AVX(CVTSS2SD) AVX(CVTSD2SS)
        return OP_COPY;
    IS(ADD) IS(ADC) IS(INC) FLOATS(ADD) LANES(PADD) AVX(PADDQ) return OP_ADD;
    IS(SUB) IS(SBB) IS(DEC) FLOATS(SUB) LANES(PSUB) AVX(PSUBQ) return OP_SUBTRACT;
    IS(IMUL) FLOATS(MUL) AVX(PMULLW) AVX(PMULLD) return OP_MULTIPLY;
    BITWISE(AND) return OP_AND;
    BITWISE(OR) return OP_OR;
    BITWISE(XOR) return OP_XOR;
    FLOATS(MIN) LANES(PMINS) LANES(PMINU) return OP_MIN;
    FLOATS(MAX) LANES(PMAXS) LANES(PMAXU) return OP_MAX;
    IS(CMP) AVX(COMISS) AVX(COMISD) AVX(UCOMISS) AVX(UCOMISD) return OP_COMPARE;
    IS(LEA) return OP_ADDRESS;
    IS(CALL) return OP_CALL;
    IS(RET) return OP_RETURN;
    IS(SYSCALL) IS(RDTSC) IS(RDTSCP) IS(RDRAND) IS(RDSEED) IS(POP) return OP_UNKNOWN;
    default:
        return instruction->meta.category == ZYDIS_CATEGORY_CMOV      ? OP_SELECT
               : instruction->meta.category == ZYDIS_CATEGORY_COND_BR ? OP_BRANCH : OP_OTHER;
    }
}

static int sense_of(ZydisMnemonic mnemonic) {
    switch (mnemonic) {
    ORDERED(L, LE, B, BE) return -1;
    ORDERED(NL, NLE, NB, NBE) return 1;
    default: return 0;
    }
}

// These keep the rest of a vector register, which compiled code then does not use.
static bool merges(ZydisMnemonic mnemonic) {
    switch (mnemonic) {
    AVX(MOVSS) AVX(MOVSD) AVX(CVTSS2SD) AVX(CVTSD2SS) AVX(CVTSI2SS) AVX(CVTSI2SD) AVX(SQRTSS) AVX(SQRTSD)
    AVX(ROUNDSS) AVX(ROUNDSD) AVX(RCPSS) AVX(RSQRTSS) IS(MOVHLPS) IS(MOVLPS) IS(MOVLPD) IS(CVTPI2PS)
        return true;
    default: return false;
    }
}

// Given one register twice, these do not depend on it.
static bool cancels(ZydisMnemonic mnemonic) {
    switch (mnemonic) {
    BITWISE(XOR) IS(SUB) IS(SBB) LANES(PSUB) AVX(PSUBQ) LANES(PCMPEQ) LANES(PCMPGT) return true;
    default: return false;
    }
}
// clang-format on

static uint8_t number_of(ZydisRegister name) {
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) - ZYDIS_REGISTER_RAX;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM: return REG_XMM0 + ZydisRegisterGetId(name) % 16;
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX: return REG_X87;
    default: return INPUT_NONE;
    }
}

static uint64_t bit_of(uint8_t number) { return number < REG_COUNT ? REG_BIT(number) : 0; }

// Each of these returns the input that the operand is, if any.
static uint8_t add_memory(struct operation *operation, const ZydisDecodedOperand *operand, uint64_t next) {
    operation->memory = (struct memory_operand){
        .displacement = operand->mem.disp.value + (operand->mem.base == ZYDIS_REGISTER_RIP ? next : 0),
        .base = number_of(operand->mem.base),
        .index = number_of(operand->mem.index),
        .scale = operand->mem.scale,
        .size = operand->size / 8,
        .is_read = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_thread_local = operand->mem.segment == ZYDIS_REGISTER_FS};
    return operation->memory.is_read ? INPUT_MEMORY : INPUT_NONE;
}

static uint8_t add_register(struct operation *operation, const ZydisDecodedOperand *operand, bool is_merged) {
    uint8_t number = number_of(operand->reg.value);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) operation->writes |= bit_of(number);
    if (is_merged || !(operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)))
        return INPUT_NONE;
    operation->reads |= bit_of(number);
    return number;
}

static void add_operands(struct operation *operation, const ZydisDecodedInstruction *instruction,
                         const ZydisDecodedOperand *operands, uint64_t next) {
    unsigned count = 0;
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        uint8_t input = INPUT_NONE;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            bool is_merged = merges(instruction->mnemonic) && i + 1 < instruction->operand_count_visible &&
                             operands[i + 1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
            input = add_register(operation, operand, is_merged);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !operand->imm.is_relative) {
            operation->immediate = operand->imm.value.s;
            input = INPUT_IMMEDIATE;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && i < instruction->operand_count_visible) {
            input = add_memory(operation, operand, next);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operation->opcode != OP_CALL &&
                   operation->opcode != OP_RETURN) {
            operation->opcode = OP_UNKNOWN;
        }
        operation->is_packed |= operand->element_count > 1 || operand->size >= 128;
        if (input != INPUT_NONE && count < 3) operation->inputs[count++] = input;
    }
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    if (flags->modified | flags->set_0 | flags->set_1 | flags->undefined)
        operation->writes |= REG_BIT(REG_FLAGS);
    if (!(flags->tested & ~ZYDIS_CPUFLAG_DF)) return;
    operation->reads |= REG_BIT(REG_FLAGS);
    if (count < 3) operation->inputs[count] = REG_FLAGS;
}

static void set_constant(struct operation *operation, int64_t constant) {
    operation->opcode = OP_COPY;
    operation->immediate = constant;
    operation->reads = 0;
    memcpy(operation->inputs, (uint8_t[]){INPUT_IMMEDIATE, INPUT_NONE, INPUT_NONE}, 3);
}

// Puts the compilers' idioms into their plain form.
static void simplify(struct operation *operation) {
    uint8_t *inputs = operation->inputs;
    ZydisMnemonic mnemonic = operation->mnemonic;
    const char *name = ZydisMnemonicGetString(mnemonic);
    if (inputs[0] == inputs[1] && cancels(mnemonic)) {
        operation->reads &= REG_BIT(REG_FLAGS);
        if (operation->reads || operation->opcode == OP_OTHER)
            operation->opcode = OP_OTHER;
        else
            set_constant(operation, 0);
    } else if (mnemonic == ZYDIS_MNEMONIC_OR && inputs[1] == INPUT_IMMEDIATE && operation->immediate == -1) {
        set_constant(operation, -1);
    } else if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
        inputs[1] = INPUT_IMMEDIATE;
        operation->immediate = 1;
    } else if (mnemonic == ZYDIS_MNEMONIC_SHL && inputs[1] == INPUT_IMMEDIATE) {
        operation->opcode = OP_MULTIPLY;
        operation->immediate = REG_BIT(operation->immediate & 63);
    } else if (__builtin_popcountll(operation->writes & ~REG_BIT(REG_FLAGS)) > 1 &&
               operation->opcode < OP_CALL) {
        operation->opcode = OP_OTHER;
    } else if (!strncmp(name, "vfmadd", 6) || !strncmp(name, "vfnmadd", 7)) {
        // The last of the name's three digits is the addend's position.
        const char *digits = strpbrk(name, "123");
        if (!digits || strstr(name, "sub")) return;
        uint8_t *addend = &inputs[digits[2] - '1'], first = inputs[0];
        inputs[0] = *addend;
        *addend = first;
        operation->opcode = OP_MULTIPLY_ADD;
    }
}

// A change that is not a constant counts as a large one, which keeps the slots before and after it apart.
static int32_t stack_change_of(const struct operation *operation) {
    enum { UNKNOWN_CHANGE = -(1 << 28) };
    if (!(operation->writes & REG_BIT(REG_RSP)) || operation->opcode == OP_CALL) return 0;
    if (operation->mnemonic == ZYDIS_MNEMONIC_PUSH) return -8;
    if (operation->mnemonic == ZYDIS_MNEMONIC_POP) return 8;
    if (operation->inputs[1] != INPUT_IMMEDIATE) return UNKNOWN_CHANGE;
    if (operation->opcode == OP_ADD) return operation->immediate;
    return operation->opcode == OP_SUBTRACT ? -operation->immediate : UNKNOWN_CHANGE;
}

struct operation operation_of(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands,
                              uint64_t next) {
    struct operation operation = {.opcode = opcode_of(instruction),
                                  .mnemonic = instruction->mnemonic,
                                  .sense = sense_of(instruction->mnemonic),
                                  .equality = (instruction->mnemonic == ZYDIS_MNEMONIC_JZ) -
                                              (instruction->mnemonic == ZYDIS_MNEMONIC_JNZ),
                                  .memory = {.base = INPUT_NONE, .index = INPUT_NONE},
                                  .inputs = {INPUT_NONE, INPUT_NONE, INPUT_NONE}};
    if (instruction->mnemonic == ZYDIS_MNEMONIC_NOP) return operation;
    add_operands(&operation, instruction, operands, next);
    operation.is_floating =
        instruction->operand_count && (operands->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
                                       operands->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64);
    if ((operation.reads | operation.writes) & REG_BIT(REG_X87)) operation.reads |= REG_BIT(REG_X87);
    simplify(&operation);
    operation.stack_change = stack_change_of(&operation);
    operation.writes &= ~REG_BIT(REG_RSP);
    return operation;
}
