// All that the tool knows of amd64.
#ifndef MEMQ_TOOL_AMD64_H
#define MEMQ_TOOL_AMD64_H

#include "memq/tool/valgrind.h"

#include <libvex_guest_amd64.h>

#define GUEST_OFFSET(member) ((Int)offsetof(VexGuestAMD64State, guest_##member))

enum {
    GUEST_STATE_SIZE = sizeof(VexGuestAMD64State),
    GUEST_REGISTERS = GUEST_OFFSET(RAX),  // REGISTER_COUNT of them, in the order of REGISTER_NAMES
    GUEST_SP = GUEST_OFFSET(RSP),
    GUEST_FRAME_POINTER = GUEST_OFFSET(RBP),
    GUEST_IP = GUEST_OFFSET(RIP),
    GUEST_THREAD_POINTER = GUEST_OFFSET(FS_CONST),
    GUEST_RESULT = GUEST_OFFSET(RAX),
    PRESERVED_REGISTERS = 0xf038,  // across a call, as bits in that order: rbx, rsp, rbp and r12 to r15
};

// The offset of the register with a call's integer argument, of which there are six.
static inline Int amd64_argument(unsigned index) {
    static const Int offsets[] = {GUEST_OFFSET(RDI), GUEST_OFFSET(RSI), GUEST_OFFSET(RDX),
                                  GUEST_OFFSET(RCX), GUEST_OFFSET(R8),  GUEST_OFFSET(R9)};
    return offsets[index];
}

// For system_call in kernel.h.
long amd64_syscall(long number, long a, long b, long c, long d, long e, long f);

// How the accesses that VEX gives an instruction differ from the machine's.
struct amd64_quirk {
    enum {
        QUIRK_NONE,
        QUIRK_INVENTED,      // the machine makes none
        QUIRK_TWO_READS,     // of separate operands, however near they lie
        QUIRK_GATHER,        // an element that is not selected is loaded from the stack instead
        QUIRK_WRITE_ONLY,    // VEX reads what a mask leaves alone, to write it back
        QUIRK_BYTE_OF_WORD,  // VEX accesses only the byte that holds a bit
    } kind;
    uint8_t size;  // of the operand, if VEX has it wrong; else 0
};

struct amd64_quirk amd64_quirk_at(uint64_t address);

// An address in the code at [start, end) from which the machine would return at once, or 0.
uint64_t amd64_find_return(uint64_t start, uint64_t end);

// Valgrind's own go a word at a time.
void amd64_copy(void *to, const void *from, size_t size);
void amd64_zero(void *to, size_t size);

#endif
