// Finds libc's string and copy functions, which load whole vectors from around the bytes that they need.
//
// Each call is checked at its entry instead, by its contract. Their stores are exact, and are checked like
// any others.
//
// libc picks an implementation of each for the processor. The function with the public name only returns
// its address, which is how they are found here, even in a libc without symbols.
#pragma once

#include "memq/tool/instrument/translation.h"

enum string_loads {
    LOADS_CHECKED,
    LOADS_MAY_STRAY,  // They carry undefined bits, but neither their bounds nor a search in a vector is
                      // checked.
    LOADS_UNSEEN,     // The contract says all, so they count as defined.
};

enum string_loads strings_loads_in(uint32_t function);

// A fault's `names` for the implementation at `entry`; NULL for any other function.
const uint64_t *strings_names(uint64_t entry);

// At a function's entry, and at the end of any superblock.
void strings_instrument_entry(struct translation *translation);
void strings_instrument_return(struct translation *translation);
