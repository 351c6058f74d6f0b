// Describes amd64 instructions, which Zydis decodes.
#include "memq/arch/instruction.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R12 = 12, XMM0 = 16, XMM1 };
enum { WORD = 8 };

const struct calling_convention calling_convention = {
    .integer_arguments = {RDI, RSI, RDX, RCX, R8, R9, INPUT_NONE},
    .floating_arguments = {XMM0, XMM1, XMM0 + 2, XMM0 + 3, XMM0 + 4, XMM0 + 5, XMM0 + 6, XMM0 + 7,
                           INPUT_NONE},
    .integer_result = RAX,
    .floating_result = XMM0,
    .results = REG_BIT(RAX) | REG_BIT(RDX) | REG_BIT(XMM0) | REG_BIT(XMM1),
    .caller_saved =
        (REG_BIT(REG_COUNT) - 1) & ~(REG_BIT(RBX) | REG_BIT(RBP) | REG_BIT(RSP) | 0xf * REG_BIT(R12)),
    .entry_stack_offset = -WORD,
};

// DWARF has the return address between the two kinds.
unsigned register_dwarf_number(unsigned number) { return number + (number >= XMM0); }

#define IS(name) case ZYDIS_MNEMONIC_##name:
#define AVX(name) IS(name) IS(V##name)
#define FLOATS(name) AVX(name##SS) AVX(name##SD) AVX(name##PS) AVX(name##PD)
#define LANES(name) AVX(name##B) AVX(name##W) AVX(name##D)
#define BITWISE(name) IS(name) AVX(P##name) AVX(name##PS) AVX(name##PD)
#define ORDERED(a, b, c, d)                                                                                  \
    IS(J##a) IS(J##b) IS(J##c) IS(J##d) IS(CMOV##a) IS(CMOV##b) IS(CMOV##c) IS(CMOV##d)

// clang-format off
static enum opcode opcode_of(const ZydisDecodedInstruction *in) {
    switch (in->mnemonic) {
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
        return in->meta.category == ZYDIS_CATEGORY_CMOV      ? OP_SELECT
               : in->meta.category == ZYDIS_CATEGORY_COND_BR ? OP_BRANCH : OP_OTHER;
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

static bool ends_path(ZydisMnemonic mnemonic) {
    switch (mnemonic) {
    IS(RET) IS(IRETQ) IS(JMP) IS(UD2) IS(HLT) IS(INT3) return true;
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
    static const uint8_t by_encoding[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
                                          8,   9,   10,  11,  12,  13,  14,  15};
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return by_encoding[ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) -
                           ZYDIS_REGISTER_RAX];
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM: return XMM0 + ZydisRegisterGetId(name) % 16;
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX: return REG_OPAQUE;
    default: return INPUT_NONE;
    }
}

static uint64_t bit_of(uint8_t number) { return number < REG_COUNT ? REG_BIT(number) : 0; }

// Each of these returns the input that the operand is, if any.
static uint8_t add_memory(struct instruction *out, const ZydisDecodedOperand *operand) {
    uint64_t next = out->address + out->length;
    out->memory = (struct memory_operand){
        .displacement = operand->mem.disp.value + (operand->mem.base == ZYDIS_REGISTER_RIP ? next : 0),
        .base = number_of(operand->mem.base),
        .index = number_of(operand->mem.index),
        .scale = operand->mem.scale,
        .size = operand->size / 8,
        .is_read = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_thread_local = operand->mem.segment == ZYDIS_REGISTER_FS};
    return out->memory.is_read ? INPUT_MEMORY : INPUT_NONE;
}

static uint8_t add_register(struct instruction *out, const ZydisDecodedOperand *operand, bool is_merged) {
    uint8_t number = number_of(operand->reg.value);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) out->writes |= bit_of(number);
    if (is_merged || !(operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)))
        return INPUT_NONE;
    out->reads |= bit_of(number);
    return number;
}

// The memory that push, pop and the string instructions access without naming it.
static void add_implicit_memory(struct instruction *out, const ZydisDecodedOperand *operand) {
    if (out->opcode == OP_CALL || out->opcode == OP_RETURN) return;
    uint8_t base = number_of(operand->mem.base);
    out->opcode = OP_UNKNOWN;
    out->reads |= bit_of(base);
    out->has_implicit_store |= base != RSP && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

static void add_operands(struct instruction *out, const ZydisDecodedInstruction *in,
                         const ZydisDecodedOperand *operands) {
    unsigned count = 0;
    for (unsigned i = 0; i < in->operand_count; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        uint8_t input = INPUT_NONE;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            bool is_merged = merges(in->mnemonic) && i + 1 < in->operand_count_visible &&
                             operands[i + 1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
            input = add_register(out, operand, is_merged);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            out->target = out->address + out->length + operand->imm.value.u;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            out->immediate = operand->imm.value.s;
            input = INPUT_IMMEDIATE;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && i < in->operand_count_visible) {
            input = add_memory(out, operand);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            add_implicit_memory(out, operand);
        }
        if (i < in->operand_count_visible && operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
            (!out->width || operand->size / 8 < out->width))
            out->width = operand->size / 8;
        out->is_packed |= operand->element_count > 1 || operand->size >= 128;
        if (input != INPUT_NONE && count < 3) out->inputs[count++] = input;
    }
    const ZydisAccessedFlags *flags = in->cpu_flags;
    if (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) out->writes |= REG_BIT(REG_FLAGS);
    if (!(flags->tested & ~ZYDIS_CPUFLAG_DF)) return;
    out->reads |= REG_BIT(REG_FLAGS);
    if (count < 3) out->inputs[count] = REG_FLAGS;
}

static void set_constant(struct instruction *out, int64_t constant) {
    out->opcode = OP_COPY;
    out->immediate = constant;
    out->reads = 0;
    memcpy(out->inputs, (uint8_t[]){INPUT_IMMEDIATE, INPUT_NONE, INPUT_NONE}, 3);
}

// Puts the compilers' idioms into their plain form.
static void simplify(struct instruction *out) {
    uint8_t *inputs = out->inputs;
    ZydisMnemonic mnemonic = out->mnemonic;
    const char *name = ZydisMnemonicGetString(mnemonic);
    if (inputs[0] == inputs[1] && cancels(mnemonic)) {
        out->reads &= REG_BIT(REG_FLAGS);
        if (out->reads || out->opcode == OP_OTHER)
            out->opcode = OP_OTHER;
        else
            set_constant(out, 0);
    } else if (mnemonic == ZYDIS_MNEMONIC_OR && inputs[1] == INPUT_IMMEDIATE && out->immediate == -1) {
        set_constant(out, -1);
    } else if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
        inputs[1] = INPUT_IMMEDIATE;
        out->immediate = 1;
    } else if (mnemonic == ZYDIS_MNEMONIC_SHL && inputs[1] == INPUT_IMMEDIATE) {
        out->opcode = OP_MULTIPLY;
        out->immediate = REG_BIT(out->immediate & 63);
    } else if (__builtin_popcountll(out->writes & ~REG_BIT(REG_FLAGS)) > 1 && out->opcode < OP_CALL) {
        out->opcode = OP_OTHER;
    } else if (!strncmp(name, "vfmadd", 6) || !strncmp(name, "vfnmadd", 7)) {
        // The last of the name's three digits is the addend's position.
        const char *digits = strpbrk(name, "123");
        if (!digits || strstr(name, "sub")) return;
        uint8_t *addend = &inputs[digits[2] - '1'], first = inputs[0];
        inputs[0] = *addend;
        *addend = first;
        out->opcode = OP_MULTIPLY_ADD;
    }
}

static int32_t stack_change_of(const struct instruction *out) {
    enum { UNKNOWN_CHANGE = -(1 << 28) };
    if (!(out->writes & REG_BIT(RSP)) || out->opcode == OP_CALL) return 0;
    if (out->mnemonic == ZYDIS_MNEMONIC_PUSH) return -WORD;
    if (out->mnemonic == ZYDIS_MNEMONIC_POP) return WORD;
    if (out->inputs[1] != INPUT_IMMEDIATE) return UNKNOWN_CHANGE;
    if (out->opcode == OP_ADD) return out->immediate;
    return out->opcode == OP_SUBTRACT ? -out->immediate : UNKNOWN_CHANGE;
}

static void describe(struct instruction *out, const ZydisDecodedInstruction *in,
                     const ZydisDecodedOperand *operands) {
    ZydisMnemonic mnemonic = out->mnemonic = in->mnemonic;
    out->length = in->length;
    out->opcode = opcode_of(in);
    out->sense = sense_of(mnemonic);
    out->equality = (mnemonic == ZYDIS_MNEMONIC_JZ) - (mnemonic == ZYDIS_MNEMONIC_JNZ);
    out->falls_through = !ends_path(mnemonic);
    out->is_jump = out->opcode == OP_BRANCH || mnemonic == ZYDIS_MNEMONIC_JMP;
    out->is_padding = mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_ENDBR64;
    out->repeats = in->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    if (out->is_padding) return;
    add_operands(out, in, operands);
    out->may_test_for_zero = mnemonic == ZYDIS_MNEMONIC_TEST ||
                             (mnemonic == ZYDIS_MNEMONIC_CMP && out->inputs[1] == INPUT_IMMEDIATE);
    out->is_floating = in->operand_count && (operands->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
                                             operands->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64);
    out->reads |= out->writes & REG_BIT(REG_OPAQUE);
    simplify(out);
    out->stack_change = stack_change_of(out);
    out->writes &= ~REG_BIT(RSP);
}

bool instruction_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *instruction) {
    *instruction = (struct instruction){.address = address,
                                        .length = 1,
                                        .memory = {.base = INPUT_NONE, .index = INPUT_NONE},
                                        .inputs = {INPUT_NONE, INPUT_NONE, INPUT_NONE}};
    ZydisDecoder decoder;
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &in, operands))) return false;
    describe(instruction, &in, operands);
    return true;
}

// The prologue may push a register. It then rounds the stack pointer, and pushes the return address again.
bool prologue_realigns_stack(const uint8_t *code, size_t size, uint32_t *lead, uint32_t *alignment) {
    *lead = WORD;
    *alignment = 0;
    struct instruction step;
    for (size_t at = 0, left = MAX_REALIGNING_BYTES / MAX_INSTRUCTION_LENGTH;
         left-- && instruction_decode(code + at, size - at, 0, &step); at += step.length) {
        if (step.opcode == OP_AND && step.inputs[0] == RSP && step.inputs[1] == INPUT_IMMEDIATE)
            *alignment = -step.immediate;
        if (step.mnemonic != ZYDIS_MNEMONIC_PUSH) continue;
        if (*alignment || step.inputs[0] == RBP) return *alignment && step.memory.is_read;
        *lead += WORD;
    }
    return false;
}
