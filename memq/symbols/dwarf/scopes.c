#include "memq/symbols/dwarf/scopes.h"

#include <stdlib.h>

#define NO_SCOPE UINT32_MAX

static bool add_children(struct scopes *scopes, Dwarf_Die *die, uint32_t parent, int depth) {
    Dwarf_Die child;
    if (depth == MAX_DIE_DEPTH || dwarf_child(die, &child) != 0) return true;
    do {
        int tag = dwarf_tag(&child);
        uint32_t inner = parent;
        if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
            tag_is_class(tag) || tag == DW_TAG_typedef || tag == DW_TAG_enumeration_type) {
            inner = scopes->sorted.count;
            if (!ARRAY_PUSH(&scopes->sorted, (struct scope){dwarf_dieoffset(&child), child, parent}))
                return false;
        } else if (tag != DW_TAG_lexical_block) {
            continue;
        }
        if (!add_children(scopes, &child, inner, depth + 1)) return false;
    } while (dwarf_siblingof(&child, &child) == 0);
    return true;
}

bool scopes_init(struct scopes *scopes, Dwarf_Die *unit) {
    *scopes = (struct scopes){0};
    return add_children(scopes, unit, NO_SCOPE, 0);
}

void scopes_deinit(struct scopes *scopes) {
    free(scopes->sorted.items);
    *scopes = (struct scopes){0};
}

bool scopes_parent(const struct scopes *scopes, Dwarf_Die *die, Dwarf_Die *parent) {
    const struct scope *scope = ARRAY_FLOOR(&scopes->sorted, dwarf_dieoffset(die));
    if (!scope || scope->die.addr != die->addr || scope->parent == NO_SCOPE) return false;
    *parent = scopes->sorted.items[scope->parent].die;
    return true;
}
