// Has an interpreter report its frames, and the blocks that it uses again. All other code gets nothing.
#pragma once

#include "memq/tool/instrument/translation.h"

// At a function's entry, once its frame is open.
void interpreter_loop_instrument_entry(struct translation *translation);

// Before the jump or the call that ends a superblock.
void interpreter_loop_instrument_end(struct translation *translation);

// Before the statement at `index`. An object's life begins with a reference count of 1.
void interpreter_loop_instrument_store(struct translation *translation, int index);
