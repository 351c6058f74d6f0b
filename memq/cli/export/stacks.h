// Call stacks with figures, from two results: frames by id, with the columns of sql/export/frames.sql, and a
// row for each stack, which starts with its frames' ids as a JSON array. They borrow from the results.
#pragma once

#include "memq/cli/export/export.h"

struct stack_frame {
    const char *function, *file, *module;  // The last two may be NULL.
    int64_t line, address;
    bool inlined, is_allocator, is_runtime;
};

struct call_stack {
    size_t *frames;  // Positions in `stacks.frames`, innermost first; at least one.
    size_t depth;
    size_t first_caller;                 // The depth of the frame that called the allocator.
    const struct picoql_value *figures;  // The rest of its row.
};

struct call_stacks {
    struct stack_frame *frames;  // The last, "???", stands for any that the profile lacks.
    size_t frame_count;
    struct call_stack *items;
    size_t count;
};

// From the job's first two results. Functions that the target's --alloc-fn names count as allocators.
void call_stacks_init(struct call_stacks *stacks, const struct export_job *job);
void call_stacks_deinit(struct call_stacks *stacks);

// As Valgrind writes a frame: "0x401136: parse (reader.c:42)". The caller frees it.
char *frame_description(const struct stack_frame *frame);
