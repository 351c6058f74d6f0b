// Instruments allocator functions, to replace or observe them as interception.h has decided.
#pragma once

#include "memq/tool/instrument/translation.h"

// At the entry of a function that has a role, once its frame is open.
void allocators_instrument_entry(struct translation *translation);

// Before any return.
void allocators_instrument_return(struct translation *translation);
