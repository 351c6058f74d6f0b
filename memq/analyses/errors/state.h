// What --collect=errors keeps in the arena for the server: a row per kind of error and call stack.
#pragma once

#include "memq/recording/run/run.h"

enum error_kind {
    ERROR_INVALID_READ,
    ERROR_INVALID_WRITE,
    ERROR_USE_AFTER_FREE,
    ERROR_INVALID_FREE,
    ERROR_DOUBLE_FREE,
    ERROR_MISMATCHED_FREE,
    ERROR_UNDEFINED_BRANCH,
    ERROR_UNDEFINED_ADDRESS,
    ERROR_UNDEFINED_SYSCALL,
    ERROR_OVERLAP,
    ERROR_FISHY_SIZE,
    ERROR_CLIENT_CHECK,
    ERROR_KINDS,
};

static inline const char *error_kind_name(enum error_kind kind) {
    static const char *const names[ERROR_KINDS] = {
        "invalid_read",      "invalid_write",   "use_after_free",   "invalid_free",
        "double_free",       "mismatched_free", "undefined_branch", "undefined_address",
        "undefined_syscall", "overlap",         "fishy_size",       "client_check",
    };
    return names[kind];
}

// Each kind has its own cap, so that a flood of one cannot hide another.
enum { MAX_ROWS_PER_KIND = 1000 };

// The block that an error concerns. All zeros if there is none.
struct error_block {
    uint64_t id, address, size;
    uint32_t site;
    uint32_t free_stack;  // 0 while it is live
};

enum origin_kind { ORIGIN_UNKNOWN, ORIGIN_HEAP, ORIGIN_POOL, ORIGIN_STACK, ORIGIN_CLIENT };

// Where the first undefined byte of a value was born.
struct error_origin {
    enum origin_kind kind;
    uint32_t stack;  // of the allocation or the request; for a frame, only its function's entry
    uint32_t owner;  // the block's site, or the frame's function
    int32_t offset;  // in the block, or from the stack pointer at the function's entry
    bool has_offset;
};

// All but the count describes the first occurrence.
struct error_row {
    uint64_t count;
    uint64_t at;
    uint64_t address, size;
    const char *parameter;  // of the system call or the function, or NULL
    struct error_block block;
    struct error_origin origin;
    uint32_t stack;
    uint32_t thread_id;
    enum error_kind kind;
    bool has_address;
};

struct errors_state {
    uint32_t row_count;
    uint32_t rows_of_kind[ERROR_KINDS];
    uint64_t dropped[ERROR_KINDS];  // occurrences that found no row
    uint64_t suppressed;            // occurrences
    uint64_t reallocs_in_place;
    struct error_row rows[ERROR_KINDS * MAX_ROWS_PER_KIND];
};

#define ERRORS ANALYSIS_STATE(errors)
