// Valgrind's guest state for amd64: see guest.h.
#pragma once

#include <libvex_guest_amd64.h>
#include <stddef.h>

#define GUEST_OFFSET(member) ((int)offsetof(VexGuestAMD64State, guest_##member))

enum {
    GUEST_STATE_SIZE = sizeof(VexGuestAMD64State),
    GUEST_REGISTERS = GUEST_OFFSET(RAX),
    GUEST_SP = GUEST_OFFSET(RSP),
    GUEST_FRAME_POINTER = GUEST_OFFSET(RBP),
    GUEST_IP = GUEST_OFFSET(RIP),
    GUEST_THREAD_POINTER = GUEST_OFFSET(FS_CONST),
    GUEST_RESULT = GUEST_OFFSET(RAX),
    GUEST_REQUEST = GUEST_OFFSET(RAX),
    GUEST_BLOCKS_LEFT = offsetof(VexGuestAMD64State, host_EvC_COUNTER),  // in its time slice
    GUEST_CONTROL = GUEST_OFFSET(DFLAG),
};

_Static_assert(GUEST_OFFSET(YMM0) == GUEST_CONTROL + 48, "six words of flags and modes");

#define JUMP_IF(test, target) "push %rdi; call " #test "; pop %rdi; test %al, %al; jnz " #target "; ret"
