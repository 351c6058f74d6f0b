// The namespaces, modules, classes and functions of one unit, to qualify a name that has no mangled form. GCC
// gives none to what has internal linkage, and DWARF entries do not know their parents.
//
// dwarf_getscopes_die walks the unit for each name, and does not look into unions.
#pragma once

#include "memq/common/array.h"
#include "memq/symbols/dwarf/dies.h"

struct scope {
    uint64_t entry;  // its address
    uint32_t parent;
};

struct scopes {
    ARRAY(struct scope) sorted;
};

// False when memory runs out.
bool scopes_init(struct scopes *scopes, Dwarf_Die *unit);
void scopes_deinit(struct scopes *scopes);

// The namespace, class or function around `die`, which is itself one of those, a typedef or an enum.
bool scopes_parent(const struct scopes *scopes, Dwarf_Die *die, Dwarf_Die *parent);
