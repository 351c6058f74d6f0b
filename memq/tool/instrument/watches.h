// Adds the tests for traced writes and for GDB's watchpoints.
//
// They go around each of VEX's own stores, whatever kind of access site it has and whoever records that.
#pragma once

#include "memq/tool/instrument/translation.h"

// Whether a translation gets any. One that memq may pause in must be ready for a trace that begins there.
bool watches_are_needed(void);

// Copies the statement at `index` with `copy`, and adds the tests around it.
void watches_instrument(struct translation *translation, Int index,
                        void (*copy)(struct translation *translation, Int index));
