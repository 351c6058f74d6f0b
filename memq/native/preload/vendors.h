// Records the calls that go straight to jemalloc, tcmalloc or mimalloc: their operators, and functions such
// as mallocx.
//
// Exporting those names would tell a program that looks for them that it has an allocator which it has not.
// So the library exports none, and changes the entries of each GOT that lead to the allocator instead.
#pragma once

#include <link.h>

// Finds the functions that the allocator has.
void vendors_init(void);

void vendors_rebind(const struct dl_phdr_info *library);
