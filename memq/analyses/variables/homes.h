// The tool's directory of homes, which it fills by asking the server.
#pragma once

#include "memq/analyses/variables/state.h"

// Homes that follow each other in HOMES.
struct home_list {
    const struct home *first, *end;
};

// Entries by id, which start at zero. Translated code reads them, so they are plain arrays.
struct directory {
    void *entries;
    uint32_t length;
};

struct function_homes {
    struct home_list list;
    int64_t reach;  // None lies this far above the stack pointer at the function's entry.
    bool is_known;
    bool is_realigned;  // some of them lie at no constant distance from the frame
};

// What a site's entry is when it is no home's id.
enum { SITE_UNKNOWN = 0, SITE_UNTYPED = UINT32_MAX, SITE_OF_LOADER = UINT32_MAX - 1 };

extern struct directory homes_by_function, homes_by_site;

const struct function_homes *homes_learn_function(uint32_t function);
uint32_t homes_learn_site(uint32_t site);

hot_inline const struct function_homes *homes_of_function(uint32_t function) {
    const struct function_homes *all = homes_by_function.entries;
    return likely(function < homes_by_function.length && all[function].is_known)
               ? &all[function]
               : homes_learn_function(function);
}

hot_inline uint32_t homes_of_site(uint32_t site) {
    const uint32_t *all = homes_by_site.entries;
    return likely(site < homes_by_site.length && all[site]) ? all[site] : homes_learn_site(site);
}

void homes_forget_site(uint32_t site);
void homes_note_module(uint32_t module, bool is_loaded);

// A stretch of memory that is one global or thread-local variable, or else holds none.
struct static_place {
    struct span span;
    const struct home *home;
};

struct static_place homes_find_global(uint64_t address);
// A block on the heap can be replaced at any time, after dlclose.
struct static_place homes_find_thread_local(uint64_t address, bool is_on_heap);

// Changes when memory may have got another home while its object lives on.
extern uint32_t homes_epoch;
