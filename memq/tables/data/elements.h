// Where the instances of a type lie: in the blocks of typed sites, and in globals.
// What deals in types needs names_lock, and takes binaries_lock itself.
#pragma once

#include "memq/recording/heap/objects.h"
#include "memq/symbols/types/data.h"
#include "picoql/error.h"

// How the blocks of one site hold their elements.
struct site_elements {
    const struct data_type *type;  // NULL when unknown
    uint64_t start;                // of the first element in a block
    bool is_array;                 // else a block has one element, whatever follows it
};

// `count` elements side by side.
struct element_run {
    uint64_t address, count;
};

// From MEMQ_TYPE or an analysis.
struct site_elements elements_of_site(uint32_t site);

// The elements that a block of such a site has room for.
struct element_run elements_in_block(const struct site_elements *elements, const struct object *block);

// Calls `visit` for each global of a loaded module that has debug info, under binaries_lock, while that
// returns true. Returns false if it was stopped.
bool elements_visit_globals(bool (*visit)(void *context, const struct data_variable *variable,
                                          uint64_t address),
                            void *context);

// The type that a user calls `name`: as in `sites.type`, without its keyword, or by a typedef. The error's
// kind is PICOQL_ERROR_UNAVAILABLE when there is none.
const struct data_type *elements_find_type(const char *name, struct picoql_error *error);

// Whether an analysis infers the types of heap blocks.
bool elements_are_inferred(void);

// Whether a site or a global has the type.
bool elements_have_type(const struct data_type *type);

// The type that MEMQ_TYPE calls `name` at a site, or NULL. The caller has binaries_lock.
const struct data_type *elements_named_type(uint32_t site, const char *name);

// Whether a module is mapped now.
bool module_is_loaded(uint32_t module);
