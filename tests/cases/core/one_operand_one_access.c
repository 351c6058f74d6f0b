// An operand counts once and at the machine's width, however Valgrind takes it apart.
#include <stdlib.h>

// NOLINTBEGIN(*.Malloc,bugprone-macro-parentheses)
// Runs `code` on a block of its own, at (%rsi).
#define TRY(size, code)                                                                                      \
    __asm__ volatile(code : : "S"(aligned_alloc(64, size)) : "rax", "rcx", "rdi", "xmm0", "xmm1", "memory")

// Half of the elements are selected.
__attribute__((noipa)) static void gather(const void *block) {
    __asm__ volatile("vpcmpeqd %%xmm1, %%xmm1, %%xmm1; vpxor %%xmm2, %%xmm2, %%xmm2;"
                     "vpgatherdd %%ymm1, (%0, %%ymm2, 4), %%ymm0"
                     :
                     : "r"(block)
                     : "xmm0", "xmm1", "xmm2", "memory");
}

int main(void) {
    TRY(64, "vfmadd231ps (%%rsi), %%ymm1, %%ymm0");
    TRY(128, "cvtps2pd (%%rsi), %%xmm0");
    TRY(192, "roundpd $1, (%%rsi), %%xmm0");
    TRY(256, "vperm2f128 $1, (%%rsi), %%ymm0, %%ymm0");
    TRY(320, "vmovddup (%%rsi), %%ymm0");
    TRY(384, "psllw (%%rsi), %%xmm0");
    TRY(448, "punpcklbw (%%rsi), %%mm0; emms");
    TRY(512, "fxsave (%%rsi)");
    TRY(576, "mov $105, %%eax; lock bts %%rax, (%%rsi)");
    TRY(640, "mov %%rsi, %%rdi; pcmpeqb %%xmm1, %%xmm1; maskmovdqu %%xmm1, %%xmm0");
    TRY(704, "mov %%rsi, %%rdi; mov $5, %%ecx; repe cmpsb");
    TRY(768, "fldt (%%rsi); fstpt 16(%%rsi)");
    gather(aligned_alloc(64, 832));
    return 0;
}
// NOLINTEND(*.Malloc,bugprone-macro-parentheses)

// query: SELECT size, reads, read_bytes, writes, written_bytes FROM objects WHERE kind = 'heap' AND function = 'main' ORDER BY size
// expect: 64|1|32|0|0
// expect: 128|1|8|0|0
// expect: 192|1|16|0|0
// expect: 256|1|32|0|0
// expect: 320|1|32|0|0
// expect: 384|1|16|0|0
// expect: 448|1|4|0|0
// expect: 512|0|0|1|416
// expect: 576|1|8|1|8
// expect: 640|0|0|1|16
// expect: 704|10|10|0|0
// expect: 768|1|10|1|10
// expect: 832|4|16|0|0
// query: SELECT byte_offset, s.size FROM shadow s JOIN objects o ON o.id = s.object_id WHERE o.size = 576 AND written
// expect: 8|8
// query: SELECT reads FROM accesses WHERE function = 'gather' AND object_kind = 'stack'
// expect: 1
