// Holds the rules for undefined bits against real execution. It runs each instruction on random operands of
// which random bits are undefined, and then again with those bits varied: a bit that is called defined must
// not change.
//
//     varied_bits SEED TRIALS
//
// Prints a line for each instruction: how many bits of its results were wrongly defined, and how many were
// undefined.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

enum { WORDS = 20, VARIATIONS = 12 };

// rax, rbx, rcx and rdx; ymm0 to ymm2; the flags, and a byte for each of eight conditions, twice.
struct machine {
    uint64_t words[WORDS];
};

// clang-format off
#define SIZES(X, op) X(op " %bl, %al") X(op " %bx, %ax") X(op " %ebx, %eax") X(op " %rbx, %rax")
#define UNARY(X, op) X(op " %al") X(op " %ah") X(op " %ax") X(op " %eax") X(op " %rax")
#define SHIFT(X, op) X(op " $1, %al") X(op " $5, %ax") X(op " $9, %eax") X(op " $33, %rax") X(op " %cl, %eax") \
    X(op " %cl, %rax")
#define WIDE(X, op) X(op " %ebx, %eax") X(op " %rbx, %rax")
#define SSE(X, op) X(op " %xmm1, %xmm0")
#define AVX(X, op) SSE(X, op) X("v" op " %ymm2, %ymm1, %ymm0")
#define MMX(X, op) AVX(X, op) X("movq %rax, %mm0; movq %rbx, %mm1; " op " %mm1, %mm0; movq %mm0, %rax; emms")
#define FLOATS(X, op) AVX(X, op "ps") AVX(X, op "pd") SSE(X, op "ss") SSE(X, op "sd")
#define INSTRUCTIONS(X) \
    SIZES(X, "add") SIZES(X, "sub") SIZES(X, "cmp") SIZES(X, "and") SIZES(X, "or") SIZES(X, "xor") SIZES(X, "test") \
    SIZES(X, "adc") SIZES(X, "sbb") SIZES(X, "xadd") SIZES(X, "cmpxchg") \
    UNARY(X, "inc") UNARY(X, "dec") UNARY(X, "neg") UNARY(X, "not") UNARY(X, "mul") UNARY(X, "imul") \
    SHIFT(X, "shl") SHIFT(X, "shr") SHIFT(X, "sar") SHIFT(X, "rol") SHIFT(X, "ror") SHIFT(X, "rcl") \
    WIDE(X, "imul") WIDE(X, "bsf") WIDE(X, "bsr") WIDE(X, "tzcnt") WIDE(X, "lzcnt") WIDE(X, "popcnt") \
    WIDE(X, "cmovl") WIDE(X, "cmovbe") WIDE(X, "blsr") WIDE(X, "blsi") WIDE(X, "blsmsk") WIDE(X, "crc32") \
    X("cmp $100, %eax") X("cmp $-1, %rax") X("test $0x100, %eax") X("bt $7, %eax") X("bswap %rax") X("cqto") \
    X("movsbl %bh, %eax") X("movswl %bx, %eax") X("lea 5(%rax,%rbx,4), %ecx") X("shld $7, %rbx, %rax") \
    X("andn %rcx, %rbx, %rax") X("pdep %rcx, %rbx, %rax") X("bzhi %rcx, %rbx, %rax") X("mulx %rcx, %rbx, %rax") \
    X("xor %edx, %edx; or $1, %ebx; div %ebx") X("push %rax; mov %bx, 3(%rsp); pop %rax") \
    X("push %rax; lock add %rbx, (%rsp); pop %rax") X("push %rax; xchg %ebx, 4(%rsp); pop %rax") \
    MMX(X, "paddb") MMX(X, "paddw") MMX(X, "paddd") MMX(X, "psubb") MMX(X, "psubq") MMX(X, "paddsw") \
    MMX(X, "psubusb") MMX(X, "pavgb") MMX(X, "pminub") MMX(X, "pmaxsw") MMX(X, "pmullw") MMX(X, "pmulhw") \
    MMX(X, "pmuludq") MMX(X, "pmaddwd") MMX(X, "psadbw") MMX(X, "pand") MMX(X, "pandn") MMX(X, "por") MMX(X, "pxor") \
    MMX(X, "pcmpeqb") MMX(X, "pcmpeqw") MMX(X, "pcmpeqd") MMX(X, "pcmpgtb") MMX(X, "pcmpgtw") MMX(X, "pcmpgtd") \
    MMX(X, "packsswb") MMX(X, "packuswb") MMX(X, "packssdw") MMX(X, "punpcklbw") MMX(X, "punpckhwd") \
    MMX(X, "pshufb") MMX(X, "phaddw") MMX(X, "psignb") MMX(X, "pmaddubsw") \
    AVX(X, "pcmpeqq") AVX(X, "pcmpgtq") AVX(X, "packusdw") AVX(X, "pmulld") AVX(X, "pminsd") AVX(X, "unpcklps") \
    SSE(X, "psllw") SSE(X, "psrad") SSE(X, "psrlq") SSE(X, "ptest") SSE(X, "pabsb") SSE(X, "pmovsxbw") \
    SSE(X, "ucomisd") SSE(X, "comiss") SSE(X, "cvtdq2ps") SSE(X, "cvtps2pd") SSE(X, "cvttps2dq") SSE(X, "sqrtsd") \
    SSE(X, "rcpss") SSE(X, "sqrtps") SSE(X, "aesenc") X("pblendvb %xmm0, %xmm2, %xmm1") \
    FLOATS(X, "add") FLOATS(X, "mul") FLOATS(X, "min") FLOATS(X, "cmplt") \
    X("pmovmskb %xmm1, %eax") X("vpmovmskb %ymm1, %eax") X("movmskps %xmm1, %eax") X("psrldq $3, %xmm0") \
    X("vpsllq $13, %ymm1, %ymm0") X("palignr $5, %xmm1, %xmm0") X("pshufd $27, %xmm1, %xmm0") \
    X("vpermd %ymm2, %ymm1, %ymm0") X("vpermilps %ymm2, %ymm1, %ymm0") X("vpsrlvd %ymm2, %ymm1, %ymm0") \
    X("vpbroadcastb %xmm1, %ymm0") X("pinsrw $3, %ebx, %xmm0") X("pextrb $9, %xmm1, %eax") \
    X("cvtsi2sd %rbx, %xmm0") X("cvttsd2si %xmm1, %rax") X("vfmadd231pd %ymm2, %ymm1, %ymm0") \
    X("vcvtps2ph $0, %ymm1, %xmm0") X("pcmpistri $0x0c, %xmm1, %xmm0") \
    X("push %rax; fildq (%rsp); fld1; faddp; fstpl (%rsp); pop %rax") \
    X("sub $16, %rsp; mov %rax, (%rsp); fldl (%rsp); fstpt (%rsp); fldt (%rsp); fstpl (%rsp); pop %rax; pop %rbx; xor %ebx, %ebx")

// VEX works the flags out in one way right after an instruction, and in another after a jump.
__asm__(".macro conditions at\n"
        ".set byte, 0\n"
        ".irp condition, o, b, z, be, s, p, l, le\n"
        "set\\condition \\at + byte(%rdi)\n"
        ".set byte, byte + 1\n"
        ".endr\n"
        ".endm\n");

#define CODE(text) \
    ".pushsection .data.rel.ro.instructions, \"aw\"; .quad 1f, 2f; .popsection\n" \
    ".pushsection .rodata; 2: .asciz \"" text "\"; .popsection\n" \
    "1: push %rbx; mov (%rdi), %rax; mov 8(%rdi), %rbx; mov 16(%rdi), %rcx; mov 24(%rdi), %rdx\n" \
    "vmovdqu 32(%rdi), %ymm0; vmovdqu 64(%rdi), %ymm1; vmovdqu 96(%rdi), %ymm2; cmp %rcx, %rdx\n" \
    text "; conditions 136; jmp finish\n"

__asm__(".pushsection .data.rel.ro.instructions, \"aw\"; .balign 8; instructions: .popsection\n"
        ".text\n" INSTRUCTIONS(CODE)
        ".pushsection .data.rel.ro.instructions, \"aw\"; .quad 0; .popsection\n"
        "finish: conditions 144; pushfq; popq 128(%rdi)\n"
        "mov %rax, (%rdi); mov %rbx, 8(%rdi); mov %rcx, 16(%rdi); mov %rdx, 24(%rdi)\n"
        "vmovdqu %ymm0, 32(%rdi); vmovdqu %ymm1, 64(%rdi); vmovdqu %ymm2, 96(%rdi); vzeroupper; pop %rbx; ret\n");
// clang-format on

extern const struct instruction {
    void (*run)(struct machine *machine);
    const char *text;
} instructions[] __attribute__((visibility("hidden")));

static uint64_t state;

static uint64_t random_word(void) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 29;
}

static unsigned random_below(unsigned limit) { return (random_word() >> 33) % limit; }

// Carries and comparisons are decided at the edges, which uniform values would seldom reach.
static uint64_t random_value(uint64_t other) {
    switch (random_below(6)) {
    case 0: return random_below(3);
    case 1: return (1ULL << random_below(64)) - random_below(2);
    case 2: return other ^ (uint64_t)random_below(2) << random_below(64);
    case 3: return -(uint64_t)random_below(300);
    default: return random_word();
    }
}

static uint64_t random_undefined_bits(void) {
    switch (random_below(8)) {
    case 0: return 1ULL << random_below(64);
    case 1: return 0xffULL << 8 * random_below(8);
    case 2: return UINT64_MAX << random_below(64);
    case 3: return 1ULL << ((8 << random_below(4)) - 1) | 1ULL << random_below(8);
    default: return 0;
    }
}

// Adds to the two counts.
static void try_once(const struct instruction *instruction, long *wrong, long *undefined) {
    struct machine start = {0}, bits = {0}, result, result_bits = {0};
    for (int i = 0; i < 16; i++) {
        start.words[i] = random_value(i ? start.words[i < 8 ? i - 1 : i - 4] : 0);
        bits.words[i] = random_undefined_bits();
    }
    result = start;
    (void)VALGRIND_SET_VBITS(&result, &bits, sizeof bits);
    instruction->run(&result);
    (void)VALGRIND_GET_VBITS(&result, &result_bits, sizeof result_bits);
    VALGRIND_MAKE_MEM_DEFINED(&result, sizeof result);
    for (int i = 0; i < WORDS; i++) *undefined += __builtin_popcountll(result_bits.words[i]);
    for (int variation = 0; variation < VARIATIONS; variation++) {
        struct machine varied = start;
        for (int i = 0; i < 16; i++) {
            uint64_t filling = variation % 2 ? random_word() : -(uint64_t)random_below(2);
            varied.words[i] = (start.words[i] & ~bits.words[i]) | (filling & bits.words[i]);
        }
        instruction->run(&varied);
        for (int i = 0; i < WORDS; i++)
            *wrong += __builtin_popcountll((varied.words[i] ^ result.words[i]) & ~result_bits.words[i]);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    state = strtoul(argv[1], NULL, 0);
    for (const struct instruction *instruction = instructions; instruction->run; instruction++) {
        long wrong = 0, undefined = 0;
        for (long trial = strtol(argv[2], NULL, 0); trial > 0; trial--)
            try_once(instruction, &wrong, &undefined);
        printf("%ld|%ld|%s\n", wrong, undefined, instruction->text);
    }
    return 0;
}
