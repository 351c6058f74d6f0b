// Call stacks, each stored once.
//
// A stack is whole. Its innermost calls are kept as they are. Further out each call site is kept only where
// it first occurs, so that a recursion adds no more stacks however deep it goes.
#pragma once

#include "memq/recording/arena/arena.h"

#define STACKS REGION(struct stack, REGION_STACKS)
#define STACK_COUNT REGION_LENGTH(struct stack, REGION_STACKS)

enum { STACK_EXACT_DEPTH = 12 };

struct stack {
    const uint32_t *locations;  // innermost first
    uint32_t depth;
    uint32_t site;   // the last one made with this stack
    uint32_t outer;  // the path that its outer calls came from
    bool is_cut;     // a limit left calls out
    bool is_import;  // abridged, as calls/write/imports.h says
};

// The outer calls of a stack, without repeats. Frames cache theirs, so a deep stack takes no longer to find.
#define PATHS REGION(struct path, REGION_PATHS)

enum { PATH_UNKNOWN, PATH_EMPTY };

struct path {
    uint32_t parent;
    uint32_t location;
};
