#include "memq/symbols/dwarf/scopes.h"

#include <stdlib.h>

#include "memq/symbols/dwarf/die_scanner.h"

#define NO_SCOPE UINT32_MAX

static bool is_scope(int tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram || tag_is_class(tag) ||
           tag == DW_TAG_typedef || tag == DW_TAG_enumeration_type;
}

bool scopes_init(struct scopes *scopes, Dwarf_Die *unit) {
    *scopes = (struct scopes){0};
    uint32_t around[MAX_DIE_DEPTH + 1] = {NO_SCOPE};  // by depth
    struct die_scanner scanner;
    bool ok = true;
    for (die_scanner_init(&scanner, unit); ok && die_scanner_next(&scanner);) {
        uint32_t parent = around[scanner.depth];
        bool is_added = is_scope(scanner.shape->tag);
        around[scanner.depth + 1] = is_added ? scopes->sorted.count : parent;
        scanner.skips_children = !is_added && scanner.shape->tag != DW_TAG_lexical_block;
        if (is_added) ok = ARRAY_PUSH(&scopes->sorted, (struct scope){(uintptr_t)scanner.die.addr, parent});
    }
    return die_scanner_finish(&scanner) && ok;
}

void scopes_deinit(struct scopes *scopes) {
    free(scopes->sorted.items);
    *scopes = (struct scopes){0};
}

bool scopes_parent(const struct scopes *scopes, Dwarf_Die *die, Dwarf_Die *parent) {
    const struct scope *scope = ARRAY_FLOOR(&scopes->sorted, (uintptr_t)die->addr);
    if (!scope || scope->entry != (uintptr_t)die->addr || scope->parent == NO_SCOPE) return false;
    *parent = (Dwarf_Die){.addr = (void *)scopes->sorted.items[scope->parent].entry, .cu = die->cu};
    return true;
}
