// Sends the calls of an allocator's own functions to the wrappers of vendors.h.
//
// Exporting those names would tell a program that looks for them that it has an allocator which it has not.
// So the library exports none, and changes the entries of each GOT that lead to the allocator instead.
#pragma once

#include <link.h>

// Finds the functions that the allocator has.
void rebinding_init(void);

void rebinding_apply(const struct dl_phdr_info *library);
