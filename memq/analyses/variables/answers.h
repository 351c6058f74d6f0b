// The server's side of the homes: it makes them from debug info, and later tells what each stands for.
// All of this uses the binaries, and so needs names_lock, and in table code binaries_lock too.
#pragma once

#include "memq/analyses/variables/state.h"
#include "memq/recording/link.h"
#include "memq/symbols/types/data.h"

void *answers_give(const struct link_request *request, size_t *size);

// What the code makes of a site's blocks; the type is NULL if nothing. False when memory runs out.
bool answers_site_block(uint32_t site, struct data_block *block);

// The site's blocks with the type that MEMQ_TYPE gave them, if it did. It does not say where the elements of
// a new[] start, but the code may.
bool answers_typed_block(uint32_t site, struct data_block *block);

uint32_t answers_module_of(const struct home *home);

// NULL for a site's home, and when the module can no longer be read.
const struct data_variable *answers_variable_of(const struct home *home);

// The size of an element, as a home has it.
uint64_t answers_period_of(const struct data_type *type);
