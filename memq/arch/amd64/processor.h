// The constants of arch.h, for amd64.
#pragma once

// clang-format off
#define REGISTER_NAMES {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", \
                        "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"}
// clang-format on
#define USER_ADDRESS_LIMIT (1ULL << 47)
#define RETURN_INSTRUCTION "ret"

enum {
    REGISTER_COUNT = 16,
    REGISTER_SP = 4,
    PRESERVED_REGISTERS = 0xf038,  // rbx, rsp, rbp and r12 to r15
    STACK_RED_ZONE = 128,
    RETURN_ADDRESS_BYTES = 8,
    BINDER_ARGUMENT_BYTES = 16,
};

// Compiled code reads the descriptor's header, which therefore never changes. Thread-local variables lie
// below it.
enum {
    THREAD_SELF_WORD,
    THREAD_DTV_WORD,
    THREAD_SELF_AGAIN_WORD,
    THREAD_HEADER_WORDS = 88,
    THREAD_DESCRIPTOR_BYTES = 2304
};
