// The code that follows the functions of --pool-fn, and looks for others like them.
#pragma once

#include "memq/tool/instrument/translation.h"

// At the entry of a function with a `pool_role`, once its frame is open.
void pool_functions_instrument_entry(struct translation *translation);

void pool_functions_instrument_store(struct translation *translation, const struct effect *effect);

// Before the frame is closed.
void pool_functions_instrument_return(struct translation *translation);
