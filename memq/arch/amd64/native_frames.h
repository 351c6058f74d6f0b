// The interface of native.h, for amd64.
#pragma once

#include <elf.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/user.h>

#include "processor.h"

struct arch_frame {
    uint64_t ip, sp, fp;
};

// Asking for its frame's address gives the function a frame pointer, below the return address.
#define ARCH_CALLER()                                                                                        \
    ({                                                                                                       \
        const uint64_t *saved = __builtin_frame_address(0);                                                  \
        (struct arch_frame){saved[1], (uint64_t)(saved + 2), saved[0]};                                      \
    })

enum { DWARF_FP = 6, DWARF_SP = 7, DWARF_RETURN_ADDRESS = 16, DWARF_FRAME_REGISTERS = 17 };
#define DWARF_NUMBERS                                                                                        \
    { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 }

#define ARCH_TICKS_CLOCKSOURCE "tsc"

static inline uint64_t arch_ticks(bool is_ordered) {
    if (is_ordered) __builtin_ia32_lfence();
    return __builtin_ia32_rdtsc();
}

static inline bool arch_fills_got_entry(uint32_t type) {
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

static inline uint64_t arch_traced_registers(const struct user_regs_struct *traced,
                                             uint64_t registers[REGISTER_COUNT]) {
    const uint64_t values[] = {traced->rax, traced->rcx, traced->rdx, traced->rbx, traced->rsp, traced->rbp,
                               traced->rsi, traced->rdi, traced->r8,  traced->r9,  traced->r10, traced->r11,
                               traced->r12, traced->r13, traced->r14, traced->r15};
    __builtin_memcpy(registers, values, sizeof values);
    return traced->fs_base;
}

// With the kernel's ERESTARTNOHAND, the call still fails if a signal's handler runs. Returns whether it
// changed the registers.
static inline bool arch_restart_call(struct user_regs_struct *traced) {
    enum { ERESTARTNOHAND = 514 };
    if ((int64_t)traced->orig_rax < 0 || (int64_t)traced->rax != -EINTR) return false;
    traced->rax = -ERESTARTNOHAND;
    return true;
}
