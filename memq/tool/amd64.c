#include "memq/tool/amd64.h"

long amd64_syscall(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

// VEX runs bt, bts, btr and btc between registers through a scratch word below the stack.
bool amd64_has_invented_accesses(uint64_t address) {
    const uint8_t *code = (const uint8_t *)address;
    if (*code == 0x66) code++;           // operand size
    if ((*code & 0xf0) == 0x40) code++;  // REX
    return code[0] == 0x0f && (code[1] & 0xe7) == 0xa3 && code[2] >= 0xc0;
}

uint64_t amd64_find_return(uint64_t start, uint64_t end) {
    for (uint64_t address = start; address < end; address++)
        if (*(const uint8_t *)address == 0xc3) return address;
    return 0;
}

void amd64_copy(void *to, const void *from, size_t size) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

void amd64_zero(void *to, size_t size) {
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}
