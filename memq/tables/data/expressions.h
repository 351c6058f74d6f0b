// Finds the bytes that a user names: `config.limits[2].max`, or `struct conn.state` in every instance.
// All of this needs names_lock, and takes binaries_lock itself.
#pragma once

#include "memq/symbols/types/values.h"
#include "memq/tables/data/memory_reader.h"

struct located {
    uint64_t address;       // of a field of a type, its offset in an element
    bool is_wild;           // a pointer on the way could not be read, or an index is past a vector's end
    struct data_part part;  // its size, and the bits of a bit-field
    // Set when the expression ends in a value of `part` that is no member, such as a vector's size.
    const struct data_value *value;
};

// A global or static, followed by any of `.member`, `->member` and `[N]`. Pointers are followed now, with
// `reader`. The error's kind is PICOQL_ERROR_UNAVAILABLE when no module that is loaded has the variable.
bool expression_locate(const char *expression, struct memory_reader *reader, struct located *found,
                       struct picoql_error *error);

// TYPE, then `.member`, then any more of that and `[N]`. The error's kind is PICOQL_ERROR_UNAVAILABLE when no
// module that is loaded has the type. See elements.h for where the instances of `*type` lie.
bool expression_locate_field(const char *text, const struct data_type **type, struct located *found,
                             struct picoql_error *error);
