// libc's string and copy functions, which load whole vectors from around the bytes that they need.
//
// Their loads therefore go unchecked, and each call is checked at its entry instead, by what the C standard
// lets it read. Their stores are exact, and are checked like any others.
//
// libc picks an implementation of each for the processor. The function with the public name only returns
// its address, which is how they are found here, even in a libc without symbols.
#pragma once

#include "memq/tool/instrument/translation.h"

bool strings_may_read_ahead(uint32_t function);

// A fault's `names` for the implementation at `entry`; NULL for any other function.
const uint64_t *strings_names(uint64_t entry);

// The hooks `instrument_instruction` and `instrument_exit`.
void strings_instrument_entry(struct translation *translation, uint32_t bb, unsigned index);
void strings_instrument_return(struct translation *translation, uint32_t bb, const IRStmt *exit);
