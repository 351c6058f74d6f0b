// Decides what becomes of each allocator function.
//
// A function of libc, the C++ library, jemalloc, tcmalloc or mimalloc is replaced: its callers are sent to
// a stub, whose translation calls allocator.h. The program's own runs, and observer.h watches it. Then the
// C++ library's operators run too, since they call the program's.
#pragma once

#include "memq/recording/code/allocator_functions.h"

// A module has been mapped, with such a function at `address`.
void interception_add(struct allocator_role role, uint64_t address);

// The stub that replaces the function at `address`, or that address.
uint64_t interception_redirect(uint64_t address);

// Its address, or 0.
uint64_t interception_stub(enum allocator_id id);

// Whether the program has a malloc or an operator of its own.
bool interception_has_own_functions(void);

// False once an allocator has one function for both free and delete.
bool interception_knows_families(void);

bool interception_replaces(struct allocator_role role, uint64_t address);

// Whether some allocator function may have to be observed.
bool interception_watches_returns(void);
