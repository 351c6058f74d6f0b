// Has an interpreter's loop report its frames. All other code gets nothing.
#pragma once

#include "memq/tool/instrument/translation.h"

// At a function's entry, once its frame is open.
void interpreter_loop_instrument_entry(struct translation *translation);

// Before the jump or the call that ends a superblock.
void interpreter_loop_instrument_end(struct translation *translation);
