// Decides whether a superblock can have a fast translation, and how that handles each statement.
#pragma once

#include "memq/tool/instrument/translation.h"

// An address whose state translated code can find by itself.
struct known_address {
    enum known_base {
        BASE_NONE,
        BASE_SP,
        BASE_FRAME_POINTER,
        BASE_ZERO,
        BASES
    } base;  // as the superblock began
    int64_t offset;
};

struct step {
    enum {
        STEP_NONE,
        STEP_TEST_AHEAD,   // The guard at the start tests that the bytes are defined.
        STEP_TEST,         // A call tests them, and may leave for the fallback.
        STEP_DEFINE_HERE,  // Translated code marks the bytes.
        STEP_DEFINE,       // A call does.
        STEP_CLEAR_HERE,   // The same two, to make some of the stack undefined.
        STEP_CLEAR,
        STEP_MOVE_SP,  // A call sees whether the stack pointer has risen.
    } kind;
    IRExpr *address;
    struct known_address known;
    uint32_t size;
};

struct plan {
    struct step *steps;  // one per statement
    uint64_t parts;      // of the registers that the superblock uses
    bool uses_base[BASES];
};

// False if it needs the full translation.
bool plan_make(const struct translation *translation, struct plan *plan);

// Where the state of a constant address lies.
const uint8_t *plan_states_of(uint64_t address, uint64_t size);
