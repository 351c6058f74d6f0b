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
};

#define JUMP_IF(test, target) "push %rdi; call " #test "; pop %rdi; test %al, %al; jnz " #target "; ret"
