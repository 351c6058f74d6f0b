// Reads a superblock before it is instrumented: where its instructions access memory, and what they do to
// the stack pointer.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// What one statement does.
struct effect {
    IRExpr *address;       // of its access; NULL if it makes none
    IRExpr *guard;         // NULL if the access is certain
    int64_t stack_offset;  // from the stack pointer at the start of the superblock, if it `has_stack_offset`
    uint16_t size;
    uint8_t mode;            // enum access_mode
    bool is_stack_relative;  // at a constant distance from the stack pointer
    bool has_stack_offset;
    bool needs_aligning;  // `address` is that of some byte of the access
    bool switches_stack;  // it sets the stack pointer to a value from elsewhere
    bool may_raise_stack;
    bool may_deepen_stack;  // it may lower the stack pointer below where the superblock began
};

struct survey {
    struct effect *effects;  // one per statement; they last as long as the translation
    uint64_t end;            // of its last instruction
    uint64_t stack_drop;     // the most that the stack pointer falls by a constant
    bool has_variable_drop;
    bool has_store;
    bool is_whole_call;  // it has no side exit, and returns with the stack as it found it
};

struct survey survey_superblock(const IRSB *superblock);

// The access of one statement, just as VEX has it.
struct effect survey_statement_access(const IRSB *superblock, const IRStmt *statement);
