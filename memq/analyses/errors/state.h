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
    ERROR_UNWRITTEN_READ,
    ERROR_UNWRITTEN_SYSCALL,
    ERROR_KINDS,
};

static inline const char *error_kind_name(enum error_kind kind) {
    static const char *const names[ERROR_KINDS] = {
        "invalid_read", "invalid_write",   "use_after_free", "invalid_free",
        "double_free",  "mismatched_free", "unwritten_read", "unwritten_syscall",
    };
    return names[kind];
}

// Each kind has its own cap, so that a flood of harmless reads cannot hide an overrun.
enum { MAX_ROWS_PER_KIND = 1000 };

// The block that an error concerns. All zeros if there is none.
struct error_block {
    uint64_t id, address, size;
    uint32_t site;
    uint32_t free_stack;  // 0 while it is live
};

// All but the count describes the first occurrence.
struct error_row {
    uint64_t count;
    uint64_t at;
    uint64_t address, size;
    const char *parameter;  // of the system call, or NULL
    struct error_block block;
    uint32_t stack;
    uint32_t thread_id;
    enum error_kind kind;
};

struct errors_state {
    uint32_t row_count;
    uint32_t rows_of_kind[ERROR_KINDS];
    uint64_t dropped[ERROR_KINDS];  // occurrences that found no row
    uint64_t suppressed;            // occurrences
    struct error_row rows[ERROR_KINDS * MAX_ROWS_PER_KIND];
};

#define ERRORS ANALYSIS_STATE(errors)
