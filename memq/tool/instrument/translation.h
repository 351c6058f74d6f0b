// The state of one superblock's instrumentation, shared by the files that write it.
#pragma once

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/tool/code/modules.h"
#include "memq/tool/instrument/survey.h"
#include "memq/tool/valgrind/ir.h"

struct translation {
    const IRSB *in;
    IRSB *out;
    ThreadId tid;
    struct survey survey;
    uint64_t replaced;  // where the program meant to go, if Valgrind sent it to a replacement

    struct instruction_id fallback_of;       // its first instruction, if this is a fallback; else all zeros
    const struct analysis_hooks **analyses;  // that add code to it
    bool lacks_sleepers;                     // so it is for the time when counting is off

    bool has_watches;  // see watches.h
    bool has_stored;   // in the present instruction, as far as those know

    // The instruction that is being copied.
    struct instruction_id instruction;
    uint64_t address;
    struct code_range range;
    bool has_entry;     // the superblock begins a function
    bool has_deepened;  // the stack may be at its deepest yet, and nothing has checked
    bool has_switched_stack;
    IRExpr *leaf_sp;  // at its entry, if the superblock is all of the function

    // Atoms with the present values, or NULL until they are needed.
    IRExpr *clock;
    IRExpr *sp;
    IRExpr *generation;
    IRExpr *stamp_entry;  // for the word at `stamp_offset` from the first stack pointer
    int64_t stamp_offset;
};

static inline IRExpr *translation_clock(struct translation *translation) {
    if (!translation->clock) translation->clock = ir_slot(translation->out, SLOT_CLOCK);
    return translation->clock;
}

static inline IRExpr *translation_sp(struct translation *translation) {
    if (!translation->sp) translation->sp = ir_register(translation->out, GUEST_SP);
    return translation->sp;
}
