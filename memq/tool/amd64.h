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
    GUEST_FIRST_ARGUMENT = GUEST_OFFSET(RDI),
    GUEST_SECOND_ARGUMENT = GUEST_OFFSET(RSI),
    GUEST_THIRD_ARGUMENT = GUEST_OFFSET(RDX),
    GUEST_RESULT = GUEST_OFFSET(RAX),
    PRESERVED_REGISTERS = 0xf038,  // across a call, as bits in that order: rbx, rsp, rbp and r12 to r15
};

// A system call of the tool's own. Returns its result, or minus the error number.
long amd64_syscall(long number, long a, long b, long c, long d, long e, long f);
#define SYSCALL_(number, a, b, c, d, e, f, ...)                                                              \
    amd64_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define system_call(name, ...) SYSCALL_(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)

// Whether VEX gives the instruction at `address` accesses that the machine does not make.
bool amd64_has_invented_accesses(uint64_t address);

// An address in the code at [start, end) from which the machine would return at once, or 0.
uint64_t amd64_find_return(uint64_t start, uint64_t end);

// Valgrind's own go a word at a time.
void amd64_copy(void *to, const void *from, size_t size);
void amd64_zero(void *to, size_t size);

#endif
