// Follows the loading and unloading of libraries.
//
// dlopen is not interposed, since it searches the paths of whoever calls it. But the loader frees memory both
// when it has relocated a library and when it has unmapped one, and free can tell who calls it.
#pragma once

#include "memq/native/preload/entry.h"

extern struct libraries {
    struct span loader, own;
    struct span allocator;  // the library that has malloc; empty if that is libc
} libraries;

void libraries_init(void);

// Call it between entry_enter and entry_leave.
void libraries_look_for_change(void);
