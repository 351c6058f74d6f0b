// Wrappers for the calls that go straight to jemalloc, tcmalloc or mimalloc: their operators, and functions
// such as mallocx. See rebinding.h for how calls come to them.
#pragma once

// Takes one of the allocator's functions. Returns its wrapper, or NULL if its name has none.
void *vendors_adopt(const char *name, void *address);

// Once all have been offered: the wrapper for a function by any of its names, or NULL.
void *vendors_wrapper_of(const void *address);
