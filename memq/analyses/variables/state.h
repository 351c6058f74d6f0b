// What --collect=variables keeps in the arena.
//
// The tool reads no debug info. It asks the server for homes: where the variables of a module or a function
// lie, and how the elements of a site's objects do. It then counts touches: how often an access site accessed
// a home at one offset within an element. So an array of any length takes the counters of one element.
#pragma once

#include "memq/recording/run/run.h"

enum { REGION_HOMES = FIRST_REGION_OF(variables), REGION_TOUCHES };

#define VARIABLES ANALYSIS_STATE(variables)
#define HOMES REGION(struct home, REGION_HOMES)
#define TOUCHES REGION(struct touch, REGION_TOUCHES)
#define HOME_COUNT REGION_LENGTH(struct home, REGION_HOMES)
#define TOUCH_COUNT REGION_LENGTH(struct touch, REGION_TOUCHES)

// The period of a type that ends in a flexible array, and so never repeats.
#define ENDLESS (1ULL << 62)

// What lies between a function's stack pointer at its entry and its canonical frame address.
enum { RETURN_ADDRESS_SIZE = 8 };

// Each says what a home's `start` counts from, and what its `owner` is.
enum home_kind {
    HOME_GLOBAL,     // address 0; a module
    HOME_TLS,        // a thread's block; a module
    HOME_FRAME,      // the canonical frame address; a function
    HOME_REALIGNED,  // the stack pointer; a function
    HOME_SITE,       // an object's address; a site
};

struct home {
    uint64_t start, size;
    uint64_t code_start, code_end;  // on the stack: where its function must be
    uint64_t skipped;               // bytes of the variable that come before it
    uint64_t period;                // the size of an element with fields, else 0
    const struct span *runs;        // the element's long fields, within which offsets are not told apart
    const char *type;               // of a site, if MEMQ_TYPE gave it
    uint32_t run_count;
    uint32_t lead,
        slack;  // on the stack: what `start` counts from is less the one, without the bits of the other
    uint32_t owner;
    uint32_t index;  // among the owner's variables or slots
    uint8_t kind;    // enum home_kind
    bool is_fixed;   // on the stack: for the variable's whole life
};

struct touch {
    uint64_t count;
    const uint64_t *group_count;  // If not NULL, it runs as often as that says, and `count` stays 0.
    uint32_t access_site, home;
    uint32_t offset, size;
    bool is_later;    // in a site's object, beyond the first element
    bool is_implied;  // it runs as often as its block, and `count` stays 0
};

struct variables_state {
    bool has_gaps;  // a question went unanswered
};

// A question is a LINK_ANALYSIS with one of these as its `address`, and the owner as its `offset`. The answer
// is a struct homes_answer.
enum question { ASK_MODULE, ASK_FUNCTION, ASK_SITE };

struct homes_answer {
    uint32_t count;
    bool has_types, has_tls;  // of a module
    struct home homes[];      // then the runs of each, in turn
};
